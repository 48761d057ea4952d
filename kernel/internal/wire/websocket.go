package wire

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
)

// BinaryProtocol is the websocket subprotocol of EncodeBinary and DecodeBinary.
const BinaryProtocol = "v1.kernel.websocket.jupyter.org"

type jsonMessage struct {
	identity                   // repeated from the header: nbclient needs it
	Channel  Channel           `json:"channel"`
	Header   json.RawMessage   `json:"header"`
	Parent   json.RawMessage   `json:"parent_header"`
	Metadata json.RawMessage   `json:"metadata"`
	Content  json.RawMessage   `json:"content"`
	Buffers  []json.RawMessage `json:"buffers"`
}

// EncodeJSON returns m as the text of a websocket message.
func EncodeJSON(m Message) []byte {
	return Marshal(jsonMessage{identity{m.ID, m.Type}, m.Channel, m.Header, m.Parent, m.Metadata, m.Content, []json.RawMessage{}})
}

// DecodeJSON parses the text of a websocket message.
func DecodeJSON(data []byte) (Message, error) {
	var m jsonMessage
	if err := json.Unmarshal(data, &m); err != nil {
		return Message{}, err
	}
	decoded, err := assemble(m.Channel, [][]byte{m.Header, m.Parent, m.Metadata, m.Content})
	decoded.Channel = cmp.Or(decoded.Channel, Shell) // nbclient names none
	return decoded, err
}

const wordSize = 8

// EncodeBinary lays m out as a count of offsets, the offsets, and the parts
// between them, of which the channel is the first.
func EncodeBinary(m Message) []byte {
	parts := append([][]byte{[]byte(m.Channel)}, m.parts()...)
	count := uint64(len(parts) + 1)
	offset := wordSize * (count + 1)
	table := binary.LittleEndian.AppendUint64(nil, count)
	table = binary.LittleEndian.AppendUint64(table, offset)
	for _, part := range parts {
		offset += uint64(len(part))
		table = binary.LittleEndian.AppendUint64(table, offset)
	}
	return slices.Concat(append([][]byte{table}, parts...)...)
}

// DecodeBinary parses the layout of EncodeBinary.
func DecodeBinary(data []byte) (Message, error) {
	const leastOffsets = partCount + 2
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(data[i*wordSize:]) }
	if len(data) < wordSize*(leastOffsets+1) || word(0) < leastOffsets {
		return Message{}, errors.New("it has too few parts")
	}
	parts := make([][]byte, 1+partCount)
	for i := range parts {
		start, end := word(i+1), word(i+2)
		if start > end || end > uint64(len(data)) {
			return Message{}, errors.New("an offset lies outside the message")
		}
		parts[i] = data[start:end]
	}
	return assemble(Channel(parts[0]), parts[1:])
}

package wire

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
)

const delimiter = "<IDS|MSG>"

// A Key signs ZeroMQ messages with HMAC-SHA256. An empty key signs nothing.
type Key []byte

// Encode returns the frames of m.
func (k Key) Encode(m Message) [][]byte {
	envelope := m.Envelope
	if m.Channel == IOPub && m.Type != IOPubWelcome { // a welcome's topic is the subscriber's
		envelope = [][]byte{[]byte(m.Type)}
	}
	parts := m.parts()
	return slices.Concat(envelope, [][]byte{[]byte(delimiter), k.sign(parts)}, parts)
}

// Decode checks the signature of frames that came on a channel, and parses them.
func (k Key) Decode(channel Channel, frames [][]byte) (Message, error) {
	start := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if start < 0 || len(frames) < start+2+partCount {
		return Message{}, errors.New("it lacks the frames of a Jupyter message")
	}
	signature, parts := frames[start+1], frames[start+2:][:partCount]
	if len(k) > 0 && !hmac.Equal(signature, k.sign(parts)) {
		return Message{}, errors.New("it is not signed with the key in the connection file")
	}
	m, err := assemble(channel, parts)
	m.Envelope = frames[:start]
	return m, err
}

func (k Key) sign(parts [][]byte) []byte {
	if len(k) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, k)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

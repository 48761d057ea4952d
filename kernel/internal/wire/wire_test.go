package wire

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"
)

// The samples were made by jupyter_client and jupyter_server from these parts.
func sample() Message {
	return Message{Channel: Shell, Header: []byte(`{"msg_id":"1","msg_type":"t"}`), Parent: []byte("{}"), Metadata: []byte("{}"), Content: []byte(`{"a":1}`)}
}

func TestSignatureIsJupyters(t *testing.T) {
	const want = "fbbc90b41cbc360b30174768d1d1000be19738439f42accc97f1fd0e584ff9b5"
	if got := string(Key("key").Encode(sample())[1]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBinaryLayoutIsJupyters(t *testing.T) {
	const want = "\x06\x00\x00\x00\x00\x00\x00\x00\x38\x00\x00\x00\x00\x00\x00\x00\x3d\x00\x00\x00\x00\x00\x00\x00\x5a\x00\x00\x00\x00\x00\x00\x00" +
		"\x5c\x00\x00\x00\x00\x00\x00\x00\x5e\x00\x00\x00\x00\x00\x00\x00\x65\x00\x00\x00\x00\x00\x00\x00" +
		`shell{"msg_id":"1","msg_type":"t"}{}{}{"a":1}`
	if got := EncodeBinary(sample()); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if m, err := DecodeBinary([]byte(want)); err != nil || m.Channel != Shell || m.Type != "t" || string(m.Content) != `{"a":1}` {
		t.Errorf("decoded %+v, %v", m, err)
	}
}

func TestNbclientsRequests(t *testing.T) {
	m, err := DecodeJSON([]byte(`{"header":{"msg_id":"1","msg_type":"kernel_info_request","date":1.5},"content":null}`))
	if err != nil || m.Channel != Shell {
		t.Fatalf("decoded %+v, %v", m, err)
	}
	reply := EncodeJSON(NewAuthor().Reply(m, OK()))
	for _, want := range []string{`"msg_type":"kernel_info_reply","channel":"shell"`, `"date":1.5`, `"buffers":[]`} {
		if !bytes.Contains(reply, []byte(want)) {
			t.Errorf("%s lacks %s", reply, want)
		}
	}
}

func TestDamagedMessagesAreRefusedOrWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		data := EncodeBinary(sample())
		data[random.IntN(len(data))] = byte(random.Uint32())
		data = data[:len(data)-random.IntN(2)*random.IntN(len(data))]
		if m, err := DecodeBinary(data); err == nil && !json.Valid(EncodeJSON(m)) {
			t.Fatalf("%q was taken as %+v", data, m)
		}
	}
}

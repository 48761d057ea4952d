package spark

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/files"
	"github.com/rddsh/rddsh/internal/op"
)

func TestEveryOperatorCanTravel(t *testing.T) {
	method, held, found := regexp.MustCompile(`(?m)^func \((?:\w+ )?(\*?)(\w+)\) (?:Compute|Combine)\(\w+ engine\.Part`), heldTypes(), 0
	for _, pkg := range []string{"op", "files"} {
		paths, _ := filepath.Glob("../" + pkg + "/*.go")
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range method.FindAllStringSubmatch(string(text), -1) {
				if found++; held[m[1]+pkg+"."+m[2]] == nil {
					t.Errorf("heldTypes lacks %s.%s", pkg, m[2])
				}
			}
		}
	}
	if found == 0 {
		t.Error("no operator was found")
	}
}

func TestOperatorsComeBackWhole(t *testing.T) {
	operators := []engine.Op{
		op.Aggregate{Folding: op.Folding{Add: op.Increment}, Merge: op.AddInts},
		op.Collection{Records: column.Batch{column.From([]string{"a", "b"})}, N: 2},
		op.Pick{Positions: [][]int{nil, {1}}},
		op.Join{Outer: [2]bool{false, true}},
		&files.Source{Format: files.CSV, Path: "a.csv"},
	}
	for _, want := range operators {
		e := &planEncoder{held: heldTypes(), node: &engine.Node{}}
		data, err := encode(e.valueAt(&want))
		var sent value
		if err != nil || e.err != nil || decode(data, &sent) != nil {
			t.Fatalf("%T: %v, %v", want, err, e.err)
		}
		var got engine.Op
		(&planDecoder{held: heldTypes(), types: e.types}).fillAt(&got, sent)
		if c, ok := got.(op.Collection); ok {
			if records := column.View[string](c.Records[0]); c.N != 2 || !slices.Equal(records, []string{"a", "b"}) {
				t.Errorf("got %v in %d partitions", records, c.N)
			}
		} else if !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
}

func TestMessageFormat(t *testing.T) {
	const sample = "52" + "00000001" + "fffffffffffffffe" + "00000001" + "00000002" + "6869"
	var b bytes.Buffer
	m := (&message{kind: runStep}).add(-2).addText("hi")
	if err := m.write(bufio.NewWriter(&b)); err != nil || hex.EncodeToString(b.Bytes()) != sample {
		t.Fatalf("wrote %x, %v", b.Bytes(), err)
	}
	for n := range b.Len() + 1 {
		got, err := readMessage(bufio.NewReader(bytes.NewReader(b.Bytes()[:n])))
		if whole := n == b.Len(); whole != (err == nil) || whole && !reflect.DeepEqual(&got, m) {
			t.Errorf("%d bytes read as %v, %v", n, got, err)
		}
	}
}

func TestKeysSortAsTheLocalShuffleReads(t *testing.T) {
	const last = op.MaxPartitions - 1
	keys := []int64{sizeKey(0, 0), sizeKey(0, last), batchKey(0, 0, 1), batchKey(0, 0, 1<<sequenceBits-1), batchKey(0, last, 1), sizeKey(1, 0), batchKey(last, last, 1)}
	if !slices.IsSorted(keys) || keys[len(keys)-1]>>bucketShift != last {
		t.Errorf("the keys are %x", keys)
	}
}

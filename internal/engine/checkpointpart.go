package engine

// One partition of a checkpoint is a sequence of portable column frames, each
// after its length and its CRC-32C, both little-endian uint32.

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/javaio"
	"github.com/rddsh/rddsh/internal/store"
)

// A CheckpointPart describes one partition's frames.
type CheckpointPart struct {
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
}

func partName(partition int) string { return fmt.Sprintf("part-%05d", partition) }

// Add counts b, and returns the bytes that stand for it.
func (part *CheckpointPart) Add(n *Node, b column.Batch) ([]byte, error) {
	frame, err := column.Encode(b, true)
	if err != nil {
		n.MarkCheckpoint("") // it can never succeed, and would fail every later action
		return nil, Permanent(fmt.Errorf("cannot checkpoint %s: %w", n, err))
	}
	head := binary.LittleEndian.AppendUint32(nil, uint32(len(frame.Data)))
	head = binary.LittleEndian.AppendUint32(head, store.Checksum(frame.Data))
	part.Records += int64(b.Len())
	part.Bytes += int64(len(head) + len(frame.Data))
	return append(head, frame.Data...), nil
}

func (t *Task) writeCheckpointPart(dir string, n *Node, partition int) (part CheckpointPart, err error) {
	file, err := os.Create(filepath.Join(dir, partName(partition)))
	if err != nil {
		return part, store.WriteError(dir, err)
	}
	w := bufio.NewWriter(file)
	err = t.Read(n, partition, t.bulkSize, func(b column.Batch) error {
		data, err := part.Add(n, b)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
	return part, store.WriteError(dir, cmp.Or(err, errors.Join(w.Flush(), file.Sync(), file.Close())))
}

// Compute reads one file.
func (c Checkpoint) Compute(p Part, yield Yield) error {
	file, err := os.Open(filepath.Join(c.Dir, partName(p.Index)))
	if err != nil {
		return c.Damaged(err)
	}
	defer func() { _ = file.Close() }()
	if c.BySpark {
		return c.Decode(p, javaio.ByteArrays(file), yield)
	}
	return c.Decode(p, bufio.NewReader(file), yield)
}

// Decode passes on the records of partition p, whose bytes are r.
func (c Checkpoint) Decode(p Part, r io.Reader, yield Yield) error {
	buffer, left := column.NewBatch(p.Node.Types), c.Parts[p.Index]
	for left.Bytes > 0 {
		var head [8]byte
		_, err := io.ReadFull(r, head[:])
		size := int64(binary.LittleEndian.Uint32(head[:]))
		data := make([]byte, min(size, left.Bytes))
		if err == nil {
			_, err = io.ReadFull(r, data)
		}
		if err != nil || store.Checksum(data) != binary.LittleEndian.Uint32(head[4:]) {
			return c.Damaged(fmt.Errorf("%s fails its checksum", partName(p.Index)))
		}
		if err := column.Decode(column.Frame{Data: data, Portable: true}, buffer); err != nil {
			return c.Damaged(err)
		}
		left = CheckpointPart{left.Records - int64(buffer.Len()), left.Bytes - size - int64(len(head))}
		if err := buffer.Chunks(p.BatchSize, yield); err != nil {
			return err
		}
	}
	if left != (CheckpointPart{}) {
		return c.Damaged(fmt.Errorf("%s does not match the manifest", partName(p.Index)))
	}
	return nil
}

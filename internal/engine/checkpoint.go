package engine

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rddsh/rddsh/internal/column"
	"github.com/rddsh/rddsh/internal/fn"
	"github.com/rddsh/rddsh/internal/store"
)

// A checkpoint is a folder with a manifest and one file for each partition. A
// file is a sequence of portable column frames, each after its length and its
// CRC-32C, both little-endian uint32. The folder gets its name only when whole.
const (
	checkpointVersion = 1
	manifestName      = "checkpoint.json"
	unfinishedPrefix  = "_unfinished-"
)

// A Checkpoint is the Op that reads a checkpoint, and the content of its manifest.
type Checkpoint struct {
	Dir     string           `json:"-"`
	Version int              `json:"version"`
	Columns []column.Shape   `json:"columns"`
	Parts   []CheckpointPart `json:"partitions"`
}

// A CheckpointPart describes one partition's file.
type CheckpointPart struct {
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
}

type checkpointState struct {
	under string // where the next action is to write one
	dir   string // where it was written
}

// MarkCheckpoint asks the next action on n to write a checkpoint in a new folder under dir.
func (n *Node) MarkCheckpoint(dir string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.checkpoint.dir == "" {
		n.checkpoint.under = dir
	}
}

// CheckpointDir returns the folder of n's checkpoint, once it has been written.
func (n *Node) CheckpointDir() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.checkpoint.dir
}

func (n *Node) pendingCheckpoint() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.checkpoint.under
}

func partPath(dir string, partition int) string {
	return filepath.Join(dir, fmt.Sprintf("part-%05d", partition))
}

func beginCheckpoint(n *Node) (string, error) {
	under := n.pendingCheckpoint()
	if err := os.MkdirAll(under, 0o777); err != nil {
		return "", fmt.Errorf("cannot write the checkpoint of %s: %w", n, err)
	}
	dir, err := os.MkdirTemp(under, fmt.Sprintf("%srdd-%d-*", unfinishedPrefix, n.ID))
	return dir, store.WriteError(under, err)
}

func (t *Task) writeCheckpointPart(dir string, n *Node, partition int) (part CheckpointPart, err error) {
	file, err := os.Create(partPath(dir, partition))
	if err != nil {
		return part, store.WriteError(dir, err)
	}
	w := bufio.NewWriter(file)
	err = t.Read(n, partition, t.bulkSize, func(b column.Batch) error {
		frame, err := column.Encode(b, true)
		if err != nil {
			n.MarkCheckpoint("") // it can never succeed, and would fail every later action
			return Permanent(fmt.Errorf("cannot checkpoint %s: %w", n, err))
		}
		head := binary.LittleEndian.AppendUint32(nil, uint32(len(frame.Data)))
		head = binary.LittleEndian.AppendUint32(head, store.Checksum(frame.Data))
		part.Records += int64(b.Len())
		part.Bytes += int64(len(head) + len(frame.Data))
		_, err = w.Write(append(head, frame.Data...))
		return err
	})
	return part, store.WriteError(dir, cmp.Or(err, errors.Join(w.Flush(), file.Sync(), file.Close())))
}

// finishCheckpoint publishes the folder, and cuts the node's lineage.
func finishCheckpoint(unfinished string, n *Node, parts []CheckpointPart) error {
	under, name := filepath.Split(unfinished)
	c := Checkpoint{Dir: under + strings.TrimPrefix(name, unfinishedPrefix), Version: checkpointVersion, Parts: parts}
	for _, t := range n.Types {
		c.Columns = append(c.Columns, column.ShapeOf(t))
	}
	manifest, err := json.MarshalIndent(c, "", "  ")
	if err == nil {
		err = os.WriteFile(filepath.Join(unfinished, manifestName), append(manifest, '\n'), 0o666)
	}
	if err == nil {
		err = os.Rename(unfinished, c.Dir)
	}
	if err != nil {
		return store.WriteError(under, err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.plan, n.checkpoint = Plan{Op: c}, checkpointState{dir: c.Dir}
	return nil
}

// OpenCheckpoint reads the manifest in dir, or in the only checkpoint under dir.
func OpenCheckpoint(dir string) (Checkpoint, error) {
	c := Checkpoint{Dir: dir}
	manifest, err := os.ReadFile(filepath.Join(dir, manifestName))
	if errors.Is(err, os.ErrNotExist) {
		var found []string
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			inner := filepath.Join(dir, entry.Name())
			if _, err := os.Stat(filepath.Join(inner, manifestName)); err == nil && !strings.HasPrefix(entry.Name(), unfinishedPrefix) {
				found = append(found, inner)
			}
		}
		switch len(found) {
		case 0:
			return c, fmt.Errorf("%s holds no checkpoint; Checkpoint writes one only at the next action", dir)
		case 1:
			return OpenCheckpoint(found[0])
		}
		return c, fmt.Errorf("%s holds %d checkpoints; name one of them: %s", dir, len(found), strings.Join(found, ", "))
	}
	if err == nil {
		err = json.Unmarshal(manifest, &c)
	}
	switch {
	case c.Version > checkpointVersion:
		return c, fmt.Errorf("the checkpoint %s has format version %d, and this rddsh reads up to %d; upgrade rddsh", dir, c.Version, checkpointVersion)
	case err != nil:
		return c, c.damaged(err)
	case c.Version < 1 || len(c.Columns) == 0:
		return c, c.damaged(errors.New("its manifest is incomplete"))
	}
	return c, nil
}

func (c Checkpoint) damaged(cause error) error {
	return Permanent(fmt.Errorf("the checkpoint %s is damaged (%w); its lineage was cut, so define the RDD again from its source", c.Dir, cause))
}

// Partitions lists the files.
func (c Checkpoint) Partitions(Listing) ([]Partition, error) {
	partitions := make([]Partition, len(c.Parts))
	for i, part := range c.Parts {
		partitions[i] = Partition{Label: partPath(c.Dir, i), Work: fn.Work{Records: part.Records}}
	}
	return partitions, nil
}

// Compute reads one file.
func (c Checkpoint) Compute(p Part, yield Yield) error {
	file, err := os.Open(partPath(c.Dir, p.Index))
	if err != nil {
		return c.damaged(err)
	}
	defer func() { _ = file.Close() }()
	r, buffer, left := bufio.NewReader(file), column.NewBatch(p.Node.Types), c.Parts[p.Index]
	for left.Bytes > 0 {
		var head [8]byte
		_, err := io.ReadFull(r, head[:])
		size := int64(binary.LittleEndian.Uint32(head[:]))
		data := make([]byte, min(size, left.Bytes))
		if err == nil {
			_, err = io.ReadFull(r, data)
		}
		if err != nil || store.Checksum(data) != binary.LittleEndian.Uint32(head[4:]) {
			return c.damaged(fmt.Errorf("%s fails its checksum", filepath.Base(file.Name())))
		}
		if err := column.Decode(column.Frame{Data: data, Portable: true}, buffer); err != nil {
			return c.damaged(err)
		}
		left = CheckpointPart{left.Records - int64(buffer.Len()), left.Bytes - size - int64(len(head))}
		if err := buffer.Chunks(p.BatchSize, yield); err != nil {
			return err
		}
	}
	if left != (CheckpointPart{}) {
		return c.damaged(fmt.Errorf("%s does not match the manifest", filepath.Base(file.Name())))
	}
	return nil
}

package spark

// A checkpoint is Spark's reliable checkpoint of a step, which Spark writes and
// reads through Hadoop. We add the manifest that says what its records are.

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/rddsh/rddsh/internal/engine"
)

// hadoopPath keeps a plain path from meaning one in the cluster's default file system.
func hadoopPath(dir string) string {
	if engine.IsURL(dir) {
		return dir
	}
	return "file:" + filepath.ToSlash(dir)
}

// Publish implements engine.Backend.
func (c *Cluster) Publish(ctx context.Context, dir string, manifest []byte) error {
	d, err := c.start(ctx)
	if err == nil {
		_, err = d.ask(ctx, (&message{kind: writeFile}).addText(hadoopPath(dir)+"/"+engine.ManifestName, string(manifest)), nil)
	}
	return err
}

// Discard implements engine.Backend. What it cannot remove has no manifest, and so is never opened.
func (c *Cluster) Discard(dir string) {
	if d := c.running.Load(); d != nil {
		d.tell((&message{kind: removeFolder}).addText(hadoopPath(dir)))
	}
}

// Manifests implements engine.Backend.
func (c *Cluster) Manifests(ctx context.Context, dir string) (map[string][]byte, error) {
	d, err := c.start(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := d.ask(ctx, (&message{kind: findFiles}).addText(dir, engine.ManifestName), nil)
	found := map[string][]byte{}
	for file := range slices.Chunk(answer.blobs, 2) {
		found[string(file[0])] = file[1]
	}
	return found, err
}

// openCheckpoint returns the step that reads n's checkpoint.
func (p *planner) openCheckpoint(n *engine.Node, c engine.Checkpoint) (int, error) {
	b := boundary{checkpoint: n.ID}
	if id, ok := p.driver.mirrors.Load(b); ok {
		return id.(int), nil
	}
	id := int(p.driver.lastID.Add(1))
	answer, err := p.driver.ask(p.ctx, (&message{kind: openCheckpoint}).add(id).addText(hadoopPath(c.Dir)), nil)
	if _, refused := err.(refusal); refused {
		return 0, c.Damaged(err)
	} else if err != nil {
		return 0, err
	}
	if parts := int(answer.numbers[0]); parts != len(c.Parts) {
		return 0, c.Damaged(fmt.Errorf("it has %d of its %d parts", parts, len(c.Parts)))
	}
	keepWhile(n, p.driver, b, id)
	return id, nil
}

// checkpointInput is the Op that stands, in a worker, for a checkpoint that Spark reads.
type checkpointInput struct {
	engine.Checkpoint
	input input
}

// Compute implements engine.Op.
func (c checkpointInput) Compute(p engine.Part, yield engine.Yield) error {
	return c.Decode(p, &streamReader{exchange: c.input.exchange, stream: c.input.open(p.Index)}, yield)
}

// A streamReader joins a stream's elements.
type streamReader struct {
	exchange *exchange
	stream   *stream
	rest     []byte
}

func (r *streamReader) Read(p []byte) (n int, err error) {
	if len(r.rest) == 0 {
		if r.rest, err = r.exchange.next(r.stream); err != nil {
			return 0, err
		}
	}
	if r.rest == nil {
		return 0, io.EOF
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

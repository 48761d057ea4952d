package rdd

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rddsh/rddsh/internal/engine"
	"github.com/rddsh/rddsh/internal/files"
	"github.com/rddsh/rddsh/internal/files/scan"
	"github.com/rddsh/rddsh/internal/files/text"
)

// Below these, nothing is slow enough to be worth a hint.
const (
	expensiveTime = 500 * time.Millisecond // summed over tasks
	skewedRecords = 10_000
	largeFile     = 4 << 20
)

// hints is which hints a context may still give.
type hints struct {
	mu    sync.Mutex
	on    bool
	given []int // positions in the list of finders
}

// A hintFinder returns what a job that has just succeeded shows, or "".
type hintFinder func(*Context, engine.Event) string

// SetHints turns hints on or off. Each is given once, after a job that shows
// its cause: a slow RDD computed twice without Cache, a partition far larger
// than the rest, or a file that could not be split. They start on in a shell or
// notebook, and off in a program.
func (sc *Context) SetHints(on bool) {
	sc.hints.mu.Lock()
	defer sc.hints.mu.Unlock()
	sc.hints.on = on
}

func (sc *Context) giveHints(e engine.Event) {
	h := &sc.hints
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, find := range []hintFinder{recomputedHint, skewHint, unsplitHint} {
		if !h.on || slices.Contains(h.given, i) {
			continue
		}
		hint := find(sc, e)
		if hint == "" {
			continue
		}
		if h.given == nil {
			hint += " sc.SetHints(false) turns hints off."
		}
		h.given = append(h.given, i)
		sc.notice("hint: " + hint)
	}
}

// finished returns, newest first, the RDDs of root's lineage whose every partition has been computed.
func finished(root *engine.Node) []*engine.Node {
	nodes := slices.DeleteFunc(engine.Walk(root, nil), func(n *engine.Node) bool {
		_, done := computed(n)
		return n.ID == 0 || done == 0 || done < len(n.Listed())
	})
	slices.Reverse(nodes)
	return nodes
}

func anyAttempt(job *engine.Job, test func(engine.Attempt) bool) bool {
	return slices.ContainsFunc(job.Stages, func(s *engine.StageRun) bool { return slices.ContainsFunc(s.Attempts, test) })
}

func recomputedHint(sc *Context, e engine.Event) string {
	if e.Job.Duration*time.Duration(sc.engine.Cores()) < expensiveTime {
		return ""
	}
	for _, n := range finished(e.Root) {
		times, took := n.History(0).Times, time.Duration(0)
		for i := range n.Listed() {
			h := n.History(i)
			times, took = min(times, h.Times), took+h.Quickest
		}
		if times > 1 && took >= expensiveTime && worthCaching(n) {
			return fmt.Sprintf("%s has been computed %d times, by tasks that took at least %s in all each time. Cache() it to compute it once.",
				joinPresent(" at ", title(n), n.Site.String()), times, elapsed(took))
		}
	}
	return ""
}

// worthCaching reports whether n's stage does work up to n that no cache spares it.
// Otherwise the tasks' time went on what came after n.
func worthCaching(n *engine.Node) bool {
	uncached := func(child *engine.Node, dep engine.Dependency) bool {
		return dep.Shuffle == nil && levelOf(child) == None
	}
	return slices.ContainsFunc(engine.Walk(n, uncached), func(m *engine.Node) bool {
		plan := m.Plan()
		_, readsFiles := plan.Op.(*files.Source)
		shuffled := slices.ContainsFunc(plan.Deps, func(dep engine.Dependency) bool { return dep.Shuffle != nil })
		return levelOf(m) == None && (readsFiles || shuffled || len(funcsOf(m)) > 0)
	})
}

func skewHint(_ *Context, e engine.Event) string {
	if !anyAttempt(e.Job, func(a engine.Attempt) bool { return a.Records >= skewedRecords }) {
		return ""
	}
	// The oldest is named, since that is where the skew arose.
	for _, n := range slices.Backward(finished(e.Root)) {
		sizes := make(PartitionSizes, len(n.Listed()))
		for i := range sizes {
			sizes[i] = int(n.History(i).Records)
		}
		if largest, skewed := sizes.skew(); skewed && sizes[largest] >= skewedRecords && unsplitFile(n, 0) == nil {
			return fmt.Sprintf("partition %d of %s holds %s of its %s, so the other tasks wait for that one. PartitionSizes() shows the skew; Repartition or a finer key spreads it.",
				largest, title(n), commas(sizes[largest]), counted(sumOf(sizes), "record"))
		}
	}
	return ""
}

func unsplitHint(sc *Context, e engine.Event) string {
	if e.Job.BytesRead == 0 {
		return ""
	}
	for _, n := range finished(e.Root) {
		if split := unsplitFile(n, sc.engine.Cores()); split != nil {
			return fmt.Sprintf("%s (%s) cannot be split, because of its compression or encoding, so one task read all of it. Store it as plain UTF-8 or as several files, or Repartition after reading it.",
				split.File.Name, engine.Size(split.File.Size))
		}
	}
	return ""
}

// unsplitFile returns a file that left source n with fewer busy partitions than
// were asked for, or if it is large, than there are cores.
func unsplitFile(n *engine.Node, cores int) *scan.Split {
	source, ok := n.Plan().Op.(*files.Source)
	if !ok || !slices.Contains([]files.Format{files.Text, files.CSV, files.JSON}, source.Format) {
		return nil
	}
	var largest *scan.Split
	busy := 0
	for _, p := range n.Listed() {
		splits := p.Detail.([]scan.Split)
		busy += min(len(splits), 1)
		for _, split := range splits {
			if !text.Splittable(split.File, source.Options) && (largest == nil || split.File.Size > largest.File.Size) {
				largest = &split
			}
		}
	}
	if largest != nil && (busy < source.Least || busy < cores && largest.File.Size >= largeFile) {
		return largest
	}
	return nil
}

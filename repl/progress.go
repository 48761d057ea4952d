package repl

import (
	"fmt"
	"strings"
	"time"

	"github.com/clipperhouse/displaywidth"

	"github.com/rddsh/rddsh/interp"
	"github.com/rddsh/rddsh/repl/internal/editor"
	"github.com/rddsh/rddsh/viz"
)

const (
	progressDelay = 300 * time.Millisecond // a quicker job would only flicker
	progressRows  = 5
	progressBar   = 24
	eraseBelow    = "\r\x1b[J"
)

// progress is the live display of the running job.
type progress struct {
	job   int
	since time.Time // zero between jobs
	drawn bool
}

// Progress redraws a long job's stages on a terminal, and prints its line when it ends.
func (o *Output) Progress(p interp.Progress) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if p.Done {
		o.eraseProgress()
		o.progress = progress{}
		if p.Line != "" {
			o.status.print(o.status.paint(dim, viz.Escape(p.Line)) + "\n")
		}
		return
	}
	if o.progress.since.IsZero() || o.progress.job != p.Job {
		o.progress.job, o.progress.since = p.Job, time.Now()
	}
	if elapsed := time.Since(o.progress.since); o.status.terminal && !p.Prints && elapsed >= progressDelay {
		o.drawProgress(progressLines(p, elapsed))
	}
}

// drawProgress leaves the cursor on the first line, so that erasing needs no
// count of lines and never takes away what has been printed since.
func (o *Output) drawProgress(lines []string) {
	width := editor.Width(o.status.file)
	for i, line := range lines {
		lines[i] = displaywidth.TruncateString(line, width-1, "…")
	}
	text := eraseBelow + o.status.paint(dim, strings.Join(lines, "\n")) + strings.Repeat("\x1b[A", len(lines)-1) + "\r"
	if !o.progress.drawn {
		text = editor.FreshLine(width) + text
	}
	o.status.print(text)
	o.progress.drawn = true
}

func (o *Output) eraseProgress() {
	if o.progress.drawn {
		o.status.print(eraseBelow)
		o.progress.drawn = false
	}
}

// progressLines describes the job, and the stages around the first unfinished one.
func progressLines(p interp.Progress, elapsed time.Duration) []string {
	lines := []string{fmt.Sprintf("job %d: %s, %.1fs (Ctrl-C interrupts)", p.Job, viz.Cell(p.Action), elapsed.Seconds())}
	first := 0
	for first+progressRows < len(p.Stages) && isOver(p.Stages[first]) && isOver(p.Stages[first+1]) {
		first++
	}
	for _, stage := range p.Stages[first:min(first+progressRows, len(p.Stages))] {
		state := "skipped"
		if !stage.Skipped {
			filled := min(progressBar*stage.Done/max(stage.Tasks, 1), progressBar)
			state = fmt.Sprintf("%s%s %d/%d", strings.Repeat("█", filled), strings.Repeat("░", progressBar-filled), stage.Done, stage.Tasks)
		}
		lines = append(lines, fmt.Sprintf("  stage %d %s  %s", stage.ID, state, viz.Cell(stage.Name)))
	}
	return lines
}

func isOver(stage interp.StageProgress) bool {
	return stage.Skipped || stage.Tasks > 0 && stage.Done >= stage.Tasks
}

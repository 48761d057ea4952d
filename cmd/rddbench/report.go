package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

type report struct {
	workloads []workload
	columns   []column
}

type column struct {
	system  string
	results results
}

// of returns a system's results, or nil if it did not run.
func (r report) of(system string) results {
	if i := slices.IndexFunc(r.columns, func(c column) bool { return c.system == system }); i >= 0 {
		return r.columns[i].results
	}
	return nil
}

func (r report) write(out io.Writer) error {
	byHand := r.of("go")
	rows := make([]string, len(r.workloads)+2)
	rows[0], rows[len(rows)-1] = "workload", "geometric mean"
	for i, w := range r.workloads {
		rows[i+1] = w.name
	}
	for _, c := range r.columns {
		rows[0] += "\t" + c.system
		logs, ratios := 0.0, 0.0
		for i, w := range r.workloads {
			rows[i+1] += "\t"
			measured, ok := c.results[w.name]
			if !ok {
				continue
			}
			rows[i+1] += fmt.Sprintf("%.2f", measured.seconds)
			if base, ok := byHand[w.name]; ok && c.system != "go" {
				rows[i+1] += fmt.Sprintf(" %.2fx", measured.seconds/base.seconds)
				logs, ratios = logs+math.Log(measured.seconds/base.seconds), ratios+1
			}
			if measured.peak > 0 {
				rows[i+1] += fmt.Sprintf(" %d MB", measured.peak/1e6)
			}
		}
		if rows[len(rows)-1] += "\t"; ratios > 0 {
			rows[len(rows)-1] += fmt.Sprintf("%.2fx", math.Exp(logs/ratios))
		}
	}
	return writeTable(out, rows)
}

// writeScaling compares the pairs of systems that differ in one setting.
func (r report) writeScaling(out io.Writer) error {
	ratio := func(a, b result) string { return fmt.Sprintf("%.2fx", a.seconds/b.seconds) }
	scriptRatio := func(a, b result) string { return fmt.Sprintf("%.2fx", a.script/b.script) }
	rows := []string{"\nworkload"}
	for _, w := range r.workloads {
		rows = append(rows, w.name)
	}
	for _, c := range []struct {
		title, a, b string
		compare     func(a, b result) string
	}{
		{"compiling", "cold", "warm", func(a, b result) string { return fmt.Sprintf("%.2f", a.seconds-b.seconds) }},
		{"gain from threads", "warm-1", "warm", ratio},
		{"the same, after start-up", "warm-1", "warm", scriptRatio},
		{"hand-written Go's gain", "go-1", "go", ratio},
		{"the gain of two processes", "warm-1", "twins", func(a, b result) string { return fmt.Sprintf("%.2fx", 2*a.script/b.script) }},
		{"ten times the data", "tenfold", "warm", ratio},
		{"the same, after start-up", "tenfold", "warm", scriptRatio},
		{"hand-written Go's", "go-tenfold", "go", ratio},
	} {
		if a, b := r.of(c.a), r.of(c.b); a != nil && b != nil {
			rows[0] += "\t" + c.title
			for i, w := range r.workloads {
				rows[i+1] += "\t" + c.compare(a[w.name], b[w.name])
			}
		}
	}
	if !strings.Contains(rows[0], "\t") {
		return nil
	}
	return writeTable(out, rows)
}

func writeTable(out io.Writer, rows []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, strings.Join(rows, "\n"))
	return table.Flush()
}

// check compares every system's answer with that of the first to give one.
func (r report) check() (err error) {
	for _, w := range r.workloads {
		var first *column
		for _, c := range r.columns {
			measured, ok := c.results[w.name]
			switch {
			case !ok || strings.HasSuffix(c.system, "tenfold"): // whose data is other
			case first == nil:
				first = &c
			case !sameAnswer(first.results[w.name].answer, measured.answer):
				err = errors.Join(err, fmt.Errorf("%s: %s answers %q, but %s answers %q",
					w.name, c.system, measured.answer, first.system, first.results[w.name].answer))
			}
		}
	}
	return err
}

// sameAnswer is exact, but for the last digits of fractions, which depend on the order of addition.
func sameAnswer(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(a, b string) bool {
		x, badX := strconv.ParseFloat(a, 64)
		y, badY := strconv.ParseFloat(b, 64)
		return a == b || badX == nil && badY == nil && strings.Contains(a+b, ".") && math.Abs(x-y) <= 1e-9*math.Abs(x)
	})
}

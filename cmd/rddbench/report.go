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

func (r report) write(out io.Writer) error {
	var byHand results
	rows := make([]string, len(r.workloads)+2)
	rows[0], rows[len(rows)-1] = "workload", "geometric mean"
	for i, w := range r.workloads {
		rows[i+1] = w.name
	}
	if i := slices.IndexFunc(r.columns, func(c column) bool { return c.system == "go" }); i >= 0 {
		byHand = r.columns[i].results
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
			case !ok:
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

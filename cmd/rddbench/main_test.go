package main

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

func TestRddshAgreesWithHandWrittenGo(t *testing.T) {
	// The command runs itself for the hand-written jobs, so it must be a real binary.
	output, err := exec.CommandContext(t.Context(), "go", "run", ".", "-scale", "0.0002", "-runs", "1", "-threads", "3", "-systems", "go,go-1,go-tenfold,twins,interpreted").Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%v\n%s", err, failed.Stderr)
	}
	for _, w := range allWorkloads() {
		if !strings.Contains(string(output), "\n"+w.name+" ") {
			t.Errorf("no row for %s: %v\n%s", w.name, err, output)
		}
	}
}

func TestDifferentAnswersAreReported(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"east 10\nwest 2\n", "east 10 west 2", true},
		{"1.5e+10", "15000000000.000002", true},
		{"1000000000000", "1000000000001", false},
		{"0.5", "0.5001", false},
		{"1", "", false},
	} {
		r := report{[]workload{{name: "w"}}, []column{{"a", results{"w": {answer: c.a}}}, {"b", results{"w": {answer: c.b}}}}}
		if err := r.check(); (err == nil) != c.same {
			t.Errorf("%q and %q: %v", c.a, c.b, err)
		}
	}
}

//go:build unix && integration

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A plugin loads only into a binary that was built as it was.
func TestEveryWayOfBuilding(t *testing.T) {
	const cell = `r := sc.Range(0, 150000).Filter(func(n int) bool { return n%2 == 0 }); r.Count() + r.Count()`
	for name, build := range map[string]struct {
		flags   []string
		cgo     string
		compile string
		notices int
	}{
		"install":  {nil, "1", "always", 0},
		"trimpath": {[]string{"-trimpath"}, "1", "always", 0},
		"race":     {[]string{"-race"}, "1", "always", 0},
		"no cgo":   {nil, "0", "auto", 1},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			install := exec.Command("go", append(append([]string{"install"}, build.flags...), ".")...)
			install.Env = append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED="+build.cgo)
			if out, err := install.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			var stderr strings.Builder
			cmd := exec.Command(filepath.Join(dir, "rddsh"), "--compile", build.compile, "-e", cell)
			cmd.Dir, cmd.Stderr = dir, &stderr
			if out, err := cmd.Output(); err != nil || string(out) != "150000\n" || strings.Count(stderr.String(), "interpret") != build.notices {
				t.Errorf("got %q, %v\n%s", out, err, &stderr)
			}
		})
	}
}

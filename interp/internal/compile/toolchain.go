// Package compile builds units into Go plugins, with a generated loop around
// each function, and keeps the plugins in a cache.
package compile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// A toolchain is the way to run go so that its plugins load into this process,
// which takes the same version and the same flags as built the process.
type toolchain struct {
	flags, env []string
	cgo        bool
}

func thisBuild() toolchain {
	// The user's own go settings are for their projects.
	t := toolchain{env: []string{"GOFLAGS=-buildvcs=false", "GOWORK=off", "GO111MODULE=on", "GOPROXY=off"}}
	if release := strings.Fields(runtime.Version())[0]; version.IsValid(release) {
		release, _, _ = strings.Cut(release, "-")
		t.env = append(t.env, "GOTOOLCHAIN="+release)
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return t
	}
	for _, s := range info.Settings {
		switch {
		case slices.Contains([]string{"-trimpath", "-race", "-msan", "-asan", "-tags", "-gcflags", "-asmflags"}, s.Key):
			t.flags = append(t.flags, s.Key+"="+s.Value)
		case strings.HasPrefix(s.Key, "GO"), strings.HasPrefix(s.Key, "CGO_"):
			t.env = append(t.env, s.Key+"="+s.Value)
			t.cgo = t.cgo || s.Key == "CGO_ENABLED" && s.Value == "1"
		}
	}
	return t
}

// identity differs between builds of ours that cannot share plugins. Without
// -trimpath, the standard library's place on disk is part of that.
func (t toolchain) identity() string {
	library, _ := runtime.FuncForPC(reflect.ValueOf(strings.Fields).Pointer()).FileLine(reflect.ValueOf(strings.Fields).Pointer())
	return fmt.Sprintln(runtime.Version(), library, t.flags, t.env)
}

// canLoad says why this process cannot load plugins, if it cannot.
func (t toolchain) canLoad() error {
	if !slices.Contains([]string{"linux", "darwin", "freebsd"}, runtime.GOOS) {
		return fmt.Errorf("there are no Go plugins on %s", runtime.GOOS)
	}
	if !t.cgo {
		return errors.New("rddsh was built with CGO_ENABLED=0, so it cannot load compiled code")
	}
	return nil
}

var errNoGo = errors.New("there is no go command on PATH")

// build compiles source in the empty folder dir, and returns the plugin's path.
// The module's name must be unique: a process loads one plugin of each name.
func (t toolchain) build(ctx context.Context, dir, module, source string) (string, error) {
	for name, text := range map[string]string{"go.mod": "module " + module + "\n\ngo 1.26\n", "unit.go": source} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	// For compression and for a build ID, the linker would first try the C compiler on a program of its own.
	link := "-ldflags=-s -w -compressdwarf=false"
	if runtime.GOOS != "darwin" { // whose loader wants an ID
		link += " -B none"
	}
	args := slices.Concat([]string{"build", "-buildmode=plugin", link, "-o", "unit.so"}, t.flags)
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(cmd.Environ(), t.env, []string{"GOTMPDIR=" + dir, "GOGC=400"})
	cmd.WaitDelay = 100 * time.Millisecond
	cancelWithChildren(cmd)
	output, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errNoGo
	case err != nil:
		return "", fmt.Errorf("go build failed: %w: %s", err, firstLines(output))
	}
	return filepath.Join(dir, "unit.so"), nil
}

func firstLines(output []byte) string {
	lines := strings.Split(string(bytes.TrimSpace(output)), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "#") })
	return strings.Join(lines[:min(len(lines), 3)], "; ")
}

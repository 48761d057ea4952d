package kernel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/rddsh/rddsh/kernel/internal/wire"
)

// Install tells Jupyter of the kernel, and returns the folder it wrote to.
// Command starts a process that calls RunZeroMQ, once the path of a connection
// file is added. With a prefix the kernel is installed for the Python
// environment there, and otherwise for the user.
func Install(command []string, prefix string) (dir string, err error) {
	if isTemporaryBuild(command[0]) {
		return "", fmt.Errorf("%s was built by `go run`, and Go will delete it: run `go install ./cmd/rddsh`, then `rddsh kernel install`", command[0])
	}
	data := filepath.Join(prefix, "share", "jupyter")
	if prefix == "" {
		if data, err = userDataDir(); err != nil {
			return "", err
		}
	}
	spec, err := json.MarshalIndent(wire.NewSpec(slices.Concat(command, []string{"{connection_file}"})), "", "  ")
	if err != nil {
		return "", err
	}
	dir = filepath.Join(data, "kernels", wire.KernelName)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, "kernel.json"), append(spec, '\n'), 0o644)
}

// isTemporaryBuild knows the two places from which `go run` starts a program:
// its work folder, and the build cache.
func isTemporaryBuild(path string) bool {
	return regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{2}/[0-9a-f]{64}-d)/[^/]+$`).MatchString(filepath.ToSlash(path))
}

// userDataDir is what `jupyter --data-dir` prints.
func userDataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), err
	default:
		return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
	}
}

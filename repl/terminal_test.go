//go:build unix

package repl

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/pkg/term/termios"

	"github.com/rddsh/rddsh/interp"
)

// TestMain lets the test binary stand in for rddsh: "shell", or a lesson's number.
func TestMain(m *testing.M) {
	mode := os.Getenv("RDDSH_TEST_MODE")
	if mode == "" {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	options := interp.Options{Compile: "never"}
	first, err := strconv.Atoi(mode)
	if err == nil {
		err = Tutorial(ctx, options, first)
	} else {
		err = Run(ctx, options)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func program(t *testing.T, mode string, env ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0])
	cmd.Env = append(os.Environ(), "RDDSH_TEST_MODE="+mode, "TERM=xterm", "NO_COLOR=", "RDDSH_HISTORY="+filepath.Join(t.TempDir(), "history"))
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// A terminal is a pseudo-terminal with the program running in it.
type terminal struct {
	*testing.T
	cmd          *exec.Cmd
	master, tty  *os.File
	settings     string // as they were before the program ran
	mu           sync.Mutex
	output, seen string
}

func startTerminal(t *testing.T, mode string, env ...string) *terminal {
	t.Helper()
	term := &terminal{T: t, cmd: program(t, mode, env...)}
	var err error
	term.master, term.tty, err = pty.Open()
	term.check(err)
	term.resize(80)
	term.settings = term.currentSettings()
	term.cmd.Stdin, term.cmd.Stdout, term.cmd.Stderr = term.tty, term.tty, term.tty
	term.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	term.check(term.cmd.Start())
	t.Cleanup(func() { _, _, _ = term.cmd.Wait(), term.tty.Close(), term.master.Close() })
	go func() {
		buffer := make([]byte, 4096)
		for {
			n, err := term.master.Read(buffer)
			if err != nil {
				return
			}
			term.mu.Lock()
			term.output += string(buffer[:n])
			term.mu.Unlock()
		}
	}()
	term.expect("> ")
	return term
}

func (t *terminal) check(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t *terminal) resize(columns uint16) {
	t.check(pty.Setsize(t.master, &pty.Winsize{Rows: 24, Cols: columns}))
}

func (t *terminal) currentSettings() string {
	settings, err := termios.Tcgetattr(t.master.Fd())
	t.check(err)
	return fmt.Sprintf("%+v", *settings)
}

func (t *terminal) send(keys string) {
	t.Helper()
	_, err := t.master.WriteString(keys)
	t.check(err)
}

func (t *terminal) raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output
}

var controlSequence = regexp.MustCompile(`\x1b(\[[0-9;?]*[A-Za-z]|[DM])|\r`)

// expect waits for text to appear after what was last expected.
func (t *terminal) expect(text string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		rest := controlSequence.ReplaceAllString(t.raw(), "")[len(t.seen):]
		if before, _, found := strings.Cut(rest, text); found {
			t.seen += before + text
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waited for %q, and saw:\n%s", text, rest)
		}
	}
}

// enter types keys and Enter, and waits for text and then the next prompt.
func (t *terminal) enter(keys, text string) {
	t.Helper()
	t.send(keys + "\r")
	t.expect(text)
	t.expect("> ")
}

// expectExit checks that the program succeeds and leaves the terminal as it found it.
func (t *terminal) expectExit() {
	t.Helper()
	t.check(t.cmd.Wait())
	if now := t.currentSettings(); now != t.settings {
		t.Errorf("the terminal was\n%s\nand is now\n%s", t.settings, now)
	}
}

package spark

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Rebuild the jar after changing java/; a test checks that the two agree.
//
//go:generate java/build.sh driver.jar
//go:embed driver.jar
var jar []byte

// ParseMaster returns Spark's own name for a --master value, if it is one of Spark's.
func ParseMaster(master string) (string, bool) {
	if strings.HasPrefix(master, "spark://") {
		return master, true
	}
	return strings.CutPrefix(master, "spark:")
}

// findSubmit returns the path of the user's spark-submit.
func findSubmit() (string, error) {
	const advice = "install Spark 4, and set SPARK_HOME to its folder"
	name := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		name = filepath.Join(home, "bin", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("cannot find Spark: there is no %s; %s", name, advice)
	}
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", java)
	}
	if _, err := exec.LookPath(java); err != nil {
		return "", fmt.Errorf("cannot find Java, which Spark needs: there is no %s; install Java 17 or later, and set JAVA_HOME or PATH", java)
	}
	return path, nil
}

// reach checks that a standalone master listens. Spark itself would retry for a minute.
func reach(ctx context.Context, master string) (err error) {
	addresses, standalone := strings.CutPrefix(master, "spark://")
	if !standalone {
		return nil
	}
	dialer := net.Dialer{Timeout: 5 * time.Second}
	for address := range strings.SplitSeq(addresses, ",") {
		var conn net.Conn
		if conn, err = dialer.DialContext(ctx, "tcp", address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("cannot reach the Spark master %s (%w); check that it is running, and give it as spark://HOST:PORT", master, err)
}

// submitCommand returns the command that starts the driver, with its jar in dir.
func submitCommand(submit, dir string, config Config) (*exec.Cmd, error) {
	path := filepath.Join(dir, "rddsh-driver.jar")
	args := []string{"--master", config.Master, "--deploy-mode", "client", "--class", "rddsh.Driver"}
	// Of two values for a key, Spark takes the later.
	defaults := []string{"spark.app.name=rddsh", "spark.ui.showConsoleProgress=false", "spark.scheduler.listenerbus.eventqueue.capacity=100000"}
	// Our RDDs hold only byte arrays, and package javaio must be able to read their checkpoints.
	fixed := []string{"spark.serializer=org.apache.spark.serializer.JavaSerializer", "spark.checkpoint.compress=false"}
	for _, setting := range slices.Concat(defaults, config.Conf, fixed) {
		args = append(args, "--conf", setting)
	}
	cmd := exec.Command(submit, append(args, path)...)
	cmd.WaitDelay = time.Second
	ownGroup(cmd)
	return cmd, os.WriteFile(path, jar, 0o600)
}

// A logTail keeps the end of Spark's log, to explain a failure.
type logTail struct {
	mu   sync.Mutex
	text []byte
}

const tailBytes = 64 << 10

func (l *logTail) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, p...); len(l.text) > 2*tailBytes {
		l.text = slices.Clone(l.text[len(l.text)-tailBytes:])
	}
	return len(p), nil
}

// explain adds the last lines that are neither routine nor part of a stack trace.
func (l *logTail) explain(what string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines := slices.DeleteFunc(strings.Split(string(l.text), "\n"), func(line string) bool {
		return line == "" || line[0] == '\t' || strings.Contains(line, " INFO ") || strings.Contains(line, " WARN ") ||
			strings.HasPrefix(line, "WARNING") || strings.HasPrefix(line, "Using Spark")
	})
	if len(lines) == 0 {
		return errors.New(what)
	}
	return fmt.Errorf("%s. Its log ends:\n  %s", what, strings.Join(lines[max(0, len(lines)-4):], "\n  "))
}

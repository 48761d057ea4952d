package child

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestCrashReportKeepsOnlyTheCause(t *testing.T) {
	dump := strings.Repeat("noise", 1000) + "\nfatal error: concurrent map writes\n\ngoroutine 1 [running]:\npanic: later\n"
	var report crashReport
	if _, err := io.Copy(&report, iotest.OneByteReader(strings.NewReader(dump))); err != nil {
		t.Fatal(err)
	}
	if got, want := report.cause(), "fatal error: concurrent map writes"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

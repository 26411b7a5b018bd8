package report

import (
	"os"
	"strings"
	"testing"
)

func TestColour(t *testing.T) {
	var b strings.Builder
	if _, err := (terminal{&b}).Write([]byte("FAIL  crash\n  crash: ok then\n")); err != nil || b.String() != "\x1b[1;31mFAIL\x1b[0m  crash\n\x1b[1m  crash:\x1b[0m ok then\n" {
		t.Errorf("got %q, %v", &b, err)
	}
	tty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	t.Setenv("TERM", "xterm")
	for noColour, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColour)
		if _, got := coloured(tty).(terminal); got != want {
			t.Errorf("with NO_COLOR=%s, colour is %v", noColour, got)
		}
	}
}

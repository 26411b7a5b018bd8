package clock_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/operator/timeskip"
	"github.com/rollcheck/rollcheck/internal/run/bubble"
	"github.com/rollcheck/rollcheck/internal/run/clock"
)

// This executable is also the program whose clock skips. It needs no cluster, and so runs on
// any kernel and processor that is to be tried.
func TestMain(m *testing.M) {
	switch os.Getenv("PLAY") {
	case "sleeper":
		for _, timer := range []time.Duration{time.Second, 11 * time.Hour, 90 * 24 * time.Hour} {
			began := time.Now()
			time.Sleep(timer)
			fmt.Println(began.UTC().Year(), time.Since(began).Truncate(10*time.Millisecond))
		}
	case "spinner":
		for began := time.Now(); time.Since(began) < 200*time.Millisecond; {
			continue
		}
		fmt.Println("the clock moved")
	default:
		m.Run()
	}
}

// play runs a program to its end on a clock that skips, and returns what it printed.
func play(t *testing.T, program sandbox.Program) string {
	t.Helper()
	var printed bytes.Buffer
	var failure error
	err := bubble.RunUnwatched(t.Context(), func(b *bubble.Bubble) {
		group := timeskip.NewGroup()
		defer group.Close()
		failure = errors.Join(playIn(group, clock.Skipping(b, group), program, &printed), group.Failure())
	})
	if err := errors.Join(err, failure); err != nil {
		t.Fatalf("%v; it printed %q", err, &printed)
	}
	return printed.String()
}

func playIn(group *timeskip.Group, skipping clock.Clock, program sandbox.Program, printed *bytes.Buffer) error {
	output, finish, err := group.Pipe(printed)
	if err != nil {
		return err
	}
	defer finish()
	defer output.Close()
	box, err := sandbox.Open(output)
	if err != nil {
		return err
	}
	defer box.Close()
	pid, err := box.StartHeld(program)
	if err != nil {
		return err
	}
	process, err := group.Attach(pid)
	if err != nil {
		return err
	}
	if err := box.Resume(); err != nil {
		return err
	}
	for end := skipping.Now().AddDate(1, 0, 0); skipping.Now().Before(end) && !skipping.Interrupted(); {
		skipping.SleepUntil(end, 0, process.Ended())
		select {
		case <-process.Ended():
			return nil
		default:
		}
	}
	return errors.New("it did not end within a year")
}

func TestAProgramLivesOnTheBubblesTime(t *testing.T) {
	self, err := os.Executable()
	if err == nil {
		err = timeskip.Supports(self)
	}
	if err != nil {
		t.Skip(err)
	}
	for role, want := range map[string]string{"sleeper": "2000 1s\n2000 11h0m0s\n2000 2160h0m0s\n", "spinner": "the clock moved\n"} {
		if got := play(t, sandbox.Program{Args: []string{self}, Env: []string{"PLAY=" + role}, Dir: "/"}); got != want {
			t.Errorf("the %s printed %q, not %q", role, got, want)
		}
	}
}

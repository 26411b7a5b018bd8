package provision

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// onWrite calls itself with each message.
type onWrite func(message string)

func (f onWrite) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func TestKindClustersAreMadeInTurn(t *testing.T) {
	// This engine answers `info`, and notes and refuses all else.
	folder := t.TempDir()
	asked := filepath.Join(folder, "asked")
	script := "#!/bin/sh\n[ \"$1\" = info ] && exit 0\necho \"$@\" >>'" + asked + "'\nexit 1\n"
	if err := os.WriteFile(filepath.Join(folder, "podman"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("KIND_EXPERIMENTAL_PROVIDER", "podman")
	open := func(progress io.Writer) *KindCluster {
		kind, err := newKind(Options{Progress: progress})
		if err != nil {
			t.Fatal(err)
		}
		return kind
	}

	endTurn, err := open(io.Discard).takeTurn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	second := open(onWrite(func(message string) {
		if strings.HasPrefix(message, "waiting for another run") {
			giveUp()
		}
	}))
	if _, err := second.Provide(ctx, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("during another's turn, Provide gave %v, and should have waited until it was cancelled", err)
	}
	if calls, _ := os.ReadFile(asked); len(calls) > 0 {
		t.Errorf("during another's turn, the engine was asked:\n%s", calls)
	}

	endTurn()
	if _, err := second.Provide(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "making the kind cluster") {
		t.Errorf("after it, Provide gave %v, and should have met the engine's refusal", err)
	}
}

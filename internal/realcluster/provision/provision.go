// Package provision has the real clusters that --cluster names: kind, a control plane
// on this machine, or a context of the user's kubeconfig.
package provision

import (
	"errors"
	"io"
	"os/exec"
	"strings"
	"syscall"

	"github.com/rollcheck/rollcheck/internal/realcluster/live"
)

// The clusters that rollcheck makes. Any other name is a context's.
const (
	Kind  = "kind"
	Local = "local"
)

// Options say which cluster, and how. The zero value of each but Cluster and
// Progress will do.
type Options struct {
	// Cluster is Kind, Local, or a context. "context:" before it tells them apart.
	Cluster string
	// Keep leaves a kind cluster, and on any but Local the last run's objects.
	Keep bool
	// KindConfig is the name of one of kindconfigs, or a file. KindImage takes the
	// place of its node images.
	KindConfig, KindImage string
	// Programs has VERSION/bin for Local. It defaults to a folder in the user's cache.
	Programs string
	// Callback is the HOST or HOST:PORT by which the API server reaches this machine.
	Callback string
	// Guest is how to behave in a context.
	Guest    live.Guest
	Progress io.Writer
}

// Provider makes its cluster when a run first needs one. Close removes it.
type Provider interface {
	live.Provider
	Close() error
}

// Open checks what it can without making anything.
func Open(o Options) (Provider, error) {
	switch {
	case o.Cluster != Kind && o.KindConfig+o.KindImage != "":
		return nil, errors.New("--kind-config and --kind-image are for --cluster kind")
	case o.Cluster == Kind:
		return newKind(o)
	case o.Cluster == Local && o.Keep:
		return nil, errors.New("--keep cannot keep a local control plane, whose nodes end with rollcheck; use --cluster kind")
	case o.Cluster == Local:
		return newLocal(o)
	}
	return newContext(strings.TrimPrefix(o.Cluster, "context:"), o)
}

// atDeath has a shell run a script if this process ends before cancel is called,
// even by SIGKILL.
func atDeath(script string, args ...string) (cancel func(), err error) {
	keeper := exec.Command("sh", append([]string{"-c", "read -r _ || { " + script + "; }", "sh"}, args...)...)
	// In a session of its own, it does not get the terminal's interrupt.
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := keeper.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() {
		_, _ = io.WriteString(pipe, "\n") // If it has gone, there is nothing to call off.
		_ = keeper.Wait()
	}, keeper.Start()
}

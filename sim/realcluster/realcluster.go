// Package realcluster opens real clusters for sim.Options.Cluster. It is apart from package
// sim, so that a test which only simulates does not link kind.
package realcluster

import (
	"errors"
	"io"

	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
	"github.com/rollcheck/rollcheck/sim"
)

// The clusters that rollcheck can make. Any other name is that of a kubeconfig context.
const (
	// Kind is a cluster in containers.
	Kind = provision.Kind
	// Local is a control plane on this machine, with simulated nodes.
	Local = provision.Local
)

// Options are the flags of the same names in docs/real-clusters.md. The zero value of each will do.
type Options struct {
	// Keep leaves a kind cluster, and in a context the last run's objects.
	Keep bool
	// KindConfig is a kind configuration's name or file, and KindImage its nodes' image.
	KindConfig, KindImage string
	// Programs has VERSION/bin/kube-apiserver and the rest, for Local. If it is empty, they
	// are fetched into the user's cache.
	Programs string
	// Callback is the HOST or HOST:PORT by which the API server reaches this machine.
	Callback string
	// Approve is shown what a run would do in a context outside its own namespaces, before
	// it does anything. An error ends the run, as does a nil Approve.
	Approve func(changes []string) error
	// AllowNodes lets steps cordon the nodes of a context.
	AllowNodes bool
	// Progress, if set, is told as the cluster is made and removed.
	Progress io.Writer
}

// Cluster is made when a run first needs it. Close removes it.
type Cluster interface {
	sim.Cluster
	io.Closer
}

// Open returns Kind, Local or a context of the user's kubeconfig. It makes nothing yet.
func Open(name string, o Options) (Cluster, error) {
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	if o.Approve == nil {
		o.Approve = func([]string) error {
			return errors.New("a run installs cluster-wide objects in the context " + name + "; set Options.Approve to allow that")
		}
	}
	return provision.Open(provision.Options{
		Cluster: name, Keep: o.Keep, KindConfig: o.KindConfig, KindImage: o.KindImage, Programs: o.Programs, Callback: o.Callback,
		Guest: live.Guest{Ask: o.Approve, Nodes: o.AllowNodes}, Progress: o.Progress,
	})
}

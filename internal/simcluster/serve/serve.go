// Package serve puts a simulated cluster on a loopback port, on the wall clock,
// for kubectl and for operators that run as programs.
package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Options configures Run.
type Options struct {
	// Kubeconfig is the file to write. It appears once the cluster is ready,
	// and is removed when Run returns.
	Kubeconfig string
	// Version is kinds.DefaultVersion if unset.
	Version kinds.Version
	// Log receives a line when the cluster is ready, and one for each thing
	// that is needed and not modelled.
	Log io.Writer
}

// Run serves a new cluster until ctx ends, and then returns nil.
func Run(ctx context.Context, options Options) (err error) {
	logger := log.New(options.Log, "", 0)
	gaps := &gaps{log: logger}
	c, err := cluster.New(cluster.Options{Options: apiserver.Options{
		// A client that outlives one cluster must not meet the same UIDs in the next.
		Version: options.Version, Seed: uint64(time.Now().UnixNano()), Observer: gaps, Webhooks: gaps.dialWebhook,
	}})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var actors sync.WaitGroup
	defer actors.Wait()
	defer cancel()
	actors.Go(func() { c.Run(ctx) })

	endpoint, err := Listen(c.API)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, endpoint.Close()) }()
	if err := endpoint.WriteKubeconfig(options.Kubeconfig); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, endpoint.removeKubeconfig(options.Kubeconfig)) }()

	logger.Printf("Simulating Kubernetes %s at %s. Ctrl-C stops it.\n\n    kubectl --kubeconfig %s get nodes\n\n", c.API.Version(), endpoint.URL, options.Kubeconfig)
	select {
	case <-ctx.Done():
		return nil
	case <-endpoint.stopped:
		return fmt.Errorf("serving at %s: %w", endpoint.URL, endpoint.failure)
	}
}

// gaps is the observer that logs each unmodelled thing once.
type gaps struct {
	log  *log.Logger
	seen sync.Map
}

func (*gaps) Wrote(kube.Write)     {}
func (*gaps) Refused(kube.Refusal) {}

func (g *gaps) Unmodelled(actor, what string) {
	if _, seen := g.seen.LoadOrStore(what, true); !seen {
		g.log.Printf("not modelled: %s, needed by %s", what, actor)
	}
}

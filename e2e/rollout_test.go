//go:build e2e

package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/e2e/controlplane"
	"github.com/rollcheck/rollcheck/e2e/lockstep"
)

var (
	rollouts        = flag.Int("rollouts", 100, "how many rollouts to generate")
	rolloutAttempts = flag.Int("rollout-attempts", 4, "how often a rollout may be tried before it counts as different")
)

// rolloutsAtOnce hides the time that each spends waiting.
const rolloutsAtOnce = 50

var _ = Describe("Generated rollouts", Label("rollouts"), func() {
	It("go through the same states under real and simulated controllers", func(ctx context.Context) {
		plane := startReal(ctx, version, controlplane.Options{Controllers: lockstep.Controllers})
		cluster, err := lockstep.Connect(ctx, plane.Config())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Close)
		// The controllers and the garbage collector take a while to start.
		first, err := lockstep.NewPair(ctx, cluster, version, "warm-up")
		Expect(err).NotTo(HaveOccurred())
		Expect(first.StatefulSet(ctx)).Error().NotTo(HaveOccurred())

		outcomes := make([]rolloutOutcome, *rollouts)
		slots := make(chan struct{}, rolloutsAtOnce)
		var wg sync.WaitGroup
		for n := range outcomes {
			slots <- struct{}{}
			wg.Go(func() {
				defer func() { <-slots }()
				outcomes[n] = tryRollout(ctx, cluster, n)
			})
		}
		wg.Wait()

		var steps, pods, retried int
		var differences []error
		for _, o := range outcomes {
			steps, pods = steps+o.steps, pods+o.pods
			if o.err != nil {
				differences = append(differences, o.err)
			} else if o.attempts > 1 {
				retried++
			}
		}
		AddReportEntry("rollouts", fmt.Sprintf("%d of %d agree (%d on a later attempt), over %d steps and %d pods",
			len(outcomes)-len(differences), len(outcomes), retried, steps, pods))
		if err := errors.Join(differences...); err != nil {
			Fail(err.Error())
		}
	})
})

type rolloutOutcome struct {
	steps, pods, attempts int
	err                   error
}

// tryRollout repeats a rollout that differs, since real controllers race with
// each other and with their caches, and a race can end in more than one state.
// The simulator's must be one of them; a wrong rule differs every time.
func tryRollout(ctx context.Context, cluster *lockstep.Real, n int) (o rolloutOutcome) {
	for o.attempts < *rolloutAttempts {
		if o.err != nil {
			GinkgoWriter.Printf("Trying again: %v\n", o.err)
		}
		o.attempts++
		var pair *lockstep.Pair
		if pair, o.err = lockstep.NewPair(ctx, cluster, version, fmt.Sprintf("rollout-%d-%d", n, o.attempts)); o.err != nil {
			return o
		}
		pair.Patience = time.Duration(o.attempts) * 5 * time.Second
		if o.err = pair.Roll(ctx, *seed, n); o.err == nil {
			o.steps, o.pods = pair.Steps(), pair.PodsCreated()
			break
		}
	}
	return o
}

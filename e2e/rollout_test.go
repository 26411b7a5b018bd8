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
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/e2e/lockstep"
	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
)

var (
	rollouts        = flag.Int("rollouts", 100, "how many rollouts to generate")
	rolloutAttempts = flag.Int("rollout-attempts", 4, "how often a rollout may be tried before it counts as different")
)

// rolloutsAtOnce hides the time that each spends waiting.
const rolloutsAtOnce = 50

var _ = Describe("Real and simulated controllers", Ordered, ContinueOnFailure, func() {
	var cluster *lockstep.Real

	BeforeAll(func(ctx context.Context) {
		plane := startReal(ctx, version, controlplane.Options{Controllers: lockstep.Controllers})
		var err error
		cluster, err = lockstep.Connect(ctx, plane.Config())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Close)
	})

	DescribeTable("write the same", func(ctx context.Context, script func(*lockstep.Pair, context.Context) error) {
		pair, err := lockstep.NewPair(ctx, cluster, version, CurrentSpecReport().Labels()[0])
		Expect(err).NotTo(HaveOccurred())
		pair.Patience = 30 * time.Second
		if err := script(pair, ctx); err != nil {
			Fail(err.Error())
		}
	},
		Entry("tokens for service accounts", Label("accounts"), (*lockstep.Pair).Accounts),
		Entry("endpoints for Services", Label("services"), (*lockstep.Pair).Services),
	)

	DescribeTable("allow the same evictions of three pods", Label("budgets"), func(ctx context.Context,
		install func(*lockstep.Pair, context.Context) (*lockstep.Resident, error), budget policyv1.PodDisruptionBudgetSpec, allowed int,
	) {
		pair, err := lockstep.NewPair(ctx, cluster, version, fmt.Sprint("budget-", CurrentSpecReport().LineNumber()))
		Expect(err).NotTo(HaveOccurred())
		resident, err := install(pair, ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(resident.Evict(ctx, budget)).To(Equal(allowed))
	},
		Entry("with maxUnavailable 1", (*lockstep.Pair).StatefulSet, policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.Parse("1"))}, 1),
		Entry("with maxUnavailable 50%", (*lockstep.Pair).Deployment, policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.Parse("50%"))}, 2),
		Entry("with minAvailable 50%", (*lockstep.Pair).Deployment, policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.Parse("50%"))}, 1),
	)

	It("take generated rollouts through the same states", Label("rollouts"), func(ctx context.Context) {
		// The controllers and the garbage collector take a while to start.
		first, err := lockstep.NewPair(ctx, cluster, version, "warm-up")
		Expect(err).NotTo(HaveOccurred())
		Expect(first.StatefulSet(ctx)).Error().NotTo(HaveOccurred())

		outcomes := rollAll(ctx, cluster)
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

func rollAll(ctx context.Context, cluster *lockstep.Real) (outcomes []*rolloutOutcome) {
	slots := make(chan struct{}, rolloutsAtOnce)
	var wg sync.WaitGroup
	defer wg.Wait()
	for n := range *rollouts {
		if !chosen(fmt.Sprint("r", n), lockstep.Kind(n)) {
			continue
		}
		outcome := &rolloutOutcome{}
		outcomes = append(outcomes, outcome)
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			*outcome = tryRollout(ctx, cluster, n)
		})
	}
	return outcomes
}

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
		if pair, o.err = lockstep.NewPair(ctx, cluster, version, fmt.Sprintf("r%d-attempt-%d", n, o.attempts)); o.err != nil {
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

//go:build e2e

package e2e

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/e2e/lockstep"
	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// This is kubernetes/kubernetes#134773. The specs move one control plane back
// and forth, so each starts at the version where the one before ended.
var _ = Describe("A change of control plane version", Label("version-change"), Ordered, func() {
	var (
		before   = kinds.Version{Minor: 33, Patch: 4}
		affected = kinds.Version{Minor: 34, Patch: 0}
		fixed    = kinds.Version{Minor: 34, Patch: 3}

		plane   *controlplane.ControlPlane
		cluster *lockstep.Real
		running = before
		// veterans were installed by earlier specs, and have revisions of both encodings.
		veterans []*lockstep.Resident
	)

	BeforeAll(func(ctx context.Context) {
		plane = startReal(ctx, running, controlplane.Options{Controllers: lockstep.Controllers})
		var err error
		cluster, err = lockstep.Connect(ctx, plane.Config())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Close)
	})

	moveTo := func(ctx context.Context, v kinds.Version) {
		GinkgoHelper()
		cluster.Close()
		restartReal(ctx, plane, v)
		Expect(cluster.Watch(ctx)).To(Succeed())
		running = v
	}

	DescribeTable("replaces the same pods in both clusters", func(ctx context.Context, from, to kinds.Version, stateful, daemons int) {
		if running != from {
			moveTo(ctx, from)
		}
		workloads := []struct {
			name     string
			install  func(*lockstep.Pair, context.Context) (*lockstep.Resident, error)
			replaced int
		}{
			{"statefulset", (*lockstep.Pair).StatefulSet, stateful},
			{"deployment", (*lockstep.Pair).Deployment, 0},
			{"daemonset", (*lockstep.Pair).DaemonSet, 0},
			{"rolled-back-daemonset", (*lockstep.Pair).RolledBackDaemonSet, daemons},
		}
		var residents []*lockstep.Resident
		for _, w := range workloads {
			pair, err := lockstep.NewPair(ctx, cluster, from, fmt.Sprintf("%s-%d", w.name, len(veterans)))
			Expect(err).NotTo(HaveOccurred())
			resident, err := w.install(pair, ctx)
			Expect(err).NotTo(HaveOccurred())
			residents = append(residents, resident)
		}

		moveTo(ctx, to)
		for i, w := range workloads {
			Expect(residents[i].Follow(ctx, to)).To(Equal(w.replaced), "pods replaced in the %s", w.name)
		}
		for _, veteran := range veterans {
			replaced, err := veteran.Follow(ctx, to)
			Expect(err).NotTo(HaveOccurred())
			if from == fixed && veteran == veterans[len(veterans)-1] {
				Expect(replaced).To(BeZero(), "pods replaced in the StatefulSet that went straight to the fixed version and back")
			}
		}
		veterans = append(veterans, residents[0])
	},
		func(from, to kinds.Version, stateful, _ int) string {
			return fmt.Sprintf("from %s to %s: %d of a StatefulSet's 3, and none of a Deployment's", from, to, stateful)
		},
		Entry(nil, before, affected, 3, 2),
		Entry(nil, affected, before, 3, 2),
		Entry(nil, before, fixed, 0, 2),
		Entry(nil, fixed, before, 3, 2),
	)
})

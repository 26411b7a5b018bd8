// Package flawed reproduces reported bugs by swapping wrong parts into the
// reference operator. A flaw has its report's mechanism, not its code.
package flawed

import (
	"fmt"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/controller"
)

// Flaw is one way to get a rollout wrong.
type Flaw struct {
	// Name is also the name of the scenario that shows it.
	Name string
	// Check is the check that it must trip. Others may fire too.
	Check string
	// Report is the address of the report.
	Report string

	swap func(*operator)
}

const (
	spurious    = "spurious-rollout"
	missed      = "missed-rollout"
	unavailable = "unavailable"
	mixed       = "mixed-revision"
	unsettled   = "unsettled"
	leak        = "revision-leak"
	bystander   = "bystander"
	crash       = "crash"

	grove      = "https://github.com/ai-dynamo/grove/issues/"
	karpenter  = "https://github.com/kubernetes-sigs/karpenter/issues/"
	kuberay    = "https://github.com/ray-project/kuberay/issues/"
	kubernetes = "https://github.com/kubernetes/kubernetes/issues/"
	lws        = "https://github.com/kubernetes-sigs/lws/issues/"
)

// All returns every flaw: the founding cases, and then the later reports.
func All() []Flaw {
	return []Flaw{
		{"ignores-mounts", missed, kuberay + "944", ignoresMounts},
		{"deep-equal", spurious, kuberay + "945", deepEqual},
		{"deep-derivative", missed, kuberay + "945", deepDerivative},
		{"members-from-live-spec", mixed, lws + "238", membersFromLiveSpec},
		{"hash-sees-default", spurious, lws + "240", hashSeesDefault},
		{"hash-of-struct-shape", spurious, lws + "281", hashOfStructShape},
		{"legacy-not-adopted", spurious, lws + "277", legacyNotAdopted},
		{"empty-revision-selector", bystander, lws + "277", emptyRevisionSelector},
		{"revision-from-stale-cache", spurious, grove + "710", revisionFromStaleCache},
		{"no-downgrade", spurious, grove + "710", noDowngrade},
		{"revisions-never-pruned", leak, grove + "710", revisionsNeverPruned},
		{"revision-stored-twice", unsettled, grove + "710", revisionStoredTwice},
		{"role-order-lost", spurious, grove + "710", roleOrderLost},
		{"terminating-counts-as-available", unavailable, kuberay + "2041", terminatingCountsAsAvailable},
		{"finalizer-holds-minimum", unsettled, kuberay + "2041", finalizerHoldsMinimum},
		{"placement-keyed-by-owner", unsettled, kubernetes + "56265", placementKeyedByOwner},
		{"placement-keyed-by-claim-name", unsettled, kubernetes + "56577", placementKeyedByClaimName},
		{"nil-controller-flag", crash, kubernetes + "56577", nilControllerFlag},

		{"revision-bytes-compared", spurious, lws + "797", revisionBytesCompared},
		{"sidecar-read-as-drift", spurious, kuberay + "1317", sidecarReadAsDrift},
		{"edit-lost-in-restamp", missed, karpenter + "957", editLostInRestamp},
		{"expectation-keyed-by-name", unsettled, grove + "782", expectationKeyedByName},
		{"restart-ignores-progress", unavailable, lws + "225", restartIgnoresProgress},
		{"budget-ignores-unready", unavailable, lws + "488", budgetIgnoresUnready},
		{"stuck-behind-unready", unsettled, lws + "567", stuckBehindUnready},
	}
}

// Named returns one of All.
func Named(name string) (Flaw, error) {
	var names []string
	for _, flaw := range All() {
		if flaw.Name == name {
			return flaw, nil
		}
		names = append(names, flaw.Name)
	}
	return Flaw{}, fmt.Errorf("unknown flaw %q; the flaws are %s", name, strings.Join(names, ", "))
}

// operator is one process of one release, for a flaw to alter. Whatever a flaw
// remembers is lost with it.
type operator struct {
	// Parts start out right.
	*controller.Parts
	right   controller.Parts
	release reference.Release
	mgr     ctrl.Manager
	// podReconciler, if a flaw sets it, runs for every pod.
	podReconciler podReconciler
}

// Setup returns what replaces release.Setup.
func (f Flaw) Setup(release reference.Release) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		r := controller.New(mgr, release.KeepsHistory)
		op := &operator{Parts: &r.Parts, right: r.Parts, release: release, mgr: mgr}
		f.swap(op)
		if op.podReconciler != nil {
			if err := op.podReconciler.setup(mgr); err != nil {
				return err
			}
		}
		return release.SetupWith(mgr, r)
	}
}

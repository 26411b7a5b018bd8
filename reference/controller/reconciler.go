// Package controller reconciles GroupSets.
//
// It remembers nothing between reconciles, and keeps to three rules:
//
//   - The cache only says whether there may be work. What to write is decided
//     from a live read, because each watch can lag for any length of time.
//   - A pod is judged by the revision on its label, never by its spec, which the
//     API server and other people's webhooks add to.
//   - A decision to delete pods goes into the set's status first. That write
//     fails if anyone has changed the spec, or decided otherwise, since the read.
package controller

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

// +kubebuilder:rbac:groups=reference.rollcheck.dev,resources=groupsets,verbs=get;list;watch
// +kubebuilder:rbac:groups=reference.rollcheck.dev,resources=groupsets/status;groupsets/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;create;patch
// +kubebuilder:rbac:groups="",resources=persistentvolumes,verbs=get
// +kubebuilder:rbac:groups=storage.k8s.io,resources=storageclasses,verbs=get
// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// recheckAfter is how soon a set is looked at again while the cache shows work.
// Events usually come first, but there is none for a claim, nor for a pod that
// came and went while its watch was broken.
const recheckAfter = 15 * time.Second

// Reconciler makes a GroupSet's pods, claims, revisions and disruption budget
// match its spec.
type Reconciler struct {
	Parts

	client       client.Client
	live         client.Reader
	events       events.EventRecorder
	keepsHistory bool
}

// New returns a Reconciler made of the right parts. Unless it keeps history, it
// can build pods from the newest spec only.
func New(mgr ctrl.Manager, keepsHistory bool) *Reconciler {
	r := &Reconciler{
		client:       mgr.GetClient(),
		live:         mgr.GetAPIReader(),
		events:       mgr.GetEventRecorder("groupset-controller"),
		keepsHistory: keepsHistory,
	}
	r.Parts = r.rightParts()
	return r
}

// SetupWithManager starts the controller with mgr.
func (r *Reconciler) SetupWithManager(mgr ctrl.Manager) error {
	toSet := handler.EnqueueRequestsFromMapFunc(r.setOf)
	// Status changes are not filtered out: a reconcile that compared with a
	// stale status may have found nothing to write.
	b := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.GroupSet{}).
		Watches(&corev1.Pod{}, toSet).
		Watches(&policyv1.PodDisruptionBudget{}, toSet)
	if r.keepsHistory {
		b = b.Watches(&appsv1.ControllerRevision{}, toSet)
	}
	return b.Complete(r)
}

// Reconcile takes a set one step towards its spec.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cached, err := r.observe(ctx, r.client, req.NamespacedName)
	if cached == nil {
		return ctrl.Result{}, err
	}
	if atRest(cached, r.Plan(cached)) {
		return ctrl.Result{}, nil
	}

	state, err := r.observe(ctx, r.live, req.NamespacedName)
	if state == nil {
		return ctrl.Result{}, err
	}
	if err := r.carryOut(ctx, state, r.Plan(state)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: recheckAfter}, nil
}

func atRest(s *State, plan Plan) bool {
	return plan.empty() && len(s.orphans) == 0 && budgetMatches(s.Set, s.budget) &&
		equality.Semantic.DeepEqual(s.Set.Status, statusOf(s, plan))
}

func (r *Reconciler) carryOut(ctx context.Context, s *State, plan Plan) error {
	if len(s.orphans) > 0 {
		return r.adopt(ctx, s)
	}
	// No pod is built from a revision that could not be found again.
	if plan.Record {
		if err := r.record(ctx, s); err != nil {
			return err
		}
	}
	// No watch tells of claims, so this has to be done before the status says that all is.
	if err := r.growClaims(ctx, s.Set); err != nil {
		return err
	}
	if err := r.writeStatus(ctx, s.Set, statusOf(s, plan)); err != nil {
		return err
	}

	// From here on, one failure does not hold up the rest.
	errs := []error{r.syncBudget(ctx, s)}
	for _, retirement := range plan.Retire {
		errs = append(errs, r.retire(ctx, s.Set, retirement))
	}
	for _, pod := range plan.Finished {
		errs = append(errs, r.delete(ctx, pod))
	}
	for _, members := range plan.Start {
		errs = append(errs, r.start(ctx, s, members))
	}
	for _, stranded := range plan.Stranded {
		errs = append(errs, r.rescue(ctx, s, stranded))
	}
	for _, stored := range plan.Prune {
		errs = append(errs, r.delete(ctx, stored))
	}
	return errors.Join(errs...)
}

// delete removes this very object, and never a successor with its name.
func (r *Reconciler) delete(ctx context.Context, o client.Object) error {
	return client.IgnoreNotFound(r.client.Delete(ctx, o, client.Preconditions{UID: new(o.GetUID())}))
}

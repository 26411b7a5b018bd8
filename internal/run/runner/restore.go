package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// restoringActor is the actor of stored objects that have an owner. The rest are the
// user's, and so the inputs of twins.
const restoringActor = "stored state"

// UnfitState is the error for stored state from which nothing could be concluded.
type UnfitState string

func (u UnfitState) Error() string { return string(u) }

// restorer puts stored state into a cluster.
type restorer struct {
	ctx context.Context
	env *environment
	// state is nil if the run starts from an empty cluster.
	state    *state.State
	cluster  testCluster
	settling *settling
}

// restore loads stored state while no operator runs, and lets Kubernetes' own
// controllers see it, as a control.
func (r restorer) restore() error {
	if r.state == nil {
		return nil
	}
	s := r.state.Detached(func(kind schema.GroupKind) bool {
		_, known := r.cluster.Target().Namespaced(kind)
		return known
	})
	for _, note := range s.Notes {
		r.env.record.Record(history.Remark{Text: note})
	}
	lacks := s.Lacks(func(key kube.Key) bool { return r.env.record.Get(key) != nil })
	if minor := state.Describe(lacks, false); minor != "" {
		r.env.record.Record(history.Remark{Text: s.File + " lacks " + minor +
			". Pods that need one cannot be replaced, and an operator that reads one may act differently"})
	}
	if vital := state.Describe(lacks, true); vital != "" {
		return UnfitState(s.File + " lacks " + vital + ", without which pods would be deleted or rebuilt; use rollcheck snapshot, or add those kinds to kubectl get")
	}
	if err := r.load(s); err != nil {
		return UnfitState(fmt.Sprint(s.File, ": ", err))
	}
	loaded := len(r.env.record.History())
	r.settling.settle()
	for _, e := range r.env.record.History()[loaded:] {
		if w, ok := e.Fact.(history.Write); ok && w.Disrupts() {
			return UnfitState(fmt.Sprintf("%s is not at rest on Kubernetes %s: with no operator running, %s deleted %s. "+
				"Dump the cluster when nothing is rolling, and give its version with --kubernetes", s.File, r.env.setting.Kubernetes, w.Actor, w.Key))
		}
	}
	return nil
}

// load leaves out what the cluster or the release has already, such as the
// operator's own Deployment; the kinds that neither knows; and what those own.
func (r restorer) load(s *state.State) error {
	api := r.cluster.Target()
	left, unknown := map[types.UID]bool{}, map[string]bool{}
	for _, o := range s.Objects {
		key, owners := kube.KeyOf(o), o.GetOwnerReferences()
		_, known := api.Namespaced(key.GroupKind)
		if !known {
			unknown[key.GroupKind.String()] = true
		}
		ownerIsLeft := slices.ContainsFunc(owners, func(ref metav1.OwnerReference) bool { return left[ref.UID] || ref.Kind == "Node" })
		if !known || api.Get(key) != nil || ownerIsLeft {
			left[o.GetUID()] = true
			continue
		}
		actor := history.User
		if len(owners) > 0 || key.GroupKind == typed.Volumes.GroupKind() {
			actor = restoringActor
		}
		if err := r.loadObject(kube.WithActor(r.ctx, actor), o); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		// A large state takes long enough to load that the run would be taken for hung.
		r.env.clock.IdleHere()
	}
	if len(unknown) > 0 {
		r.env.record.Record(history.Remark{Text: fmt.Sprintf("the release has no CRD for %s, so those objects in %s, and all they own, were not checked",
			strings.Join(slices.Sorted(maps.Keys(unknown)), ", "), s.File)})
	}
	return nil
}

func (r restorer) loadObject(ctx context.Context, o *unstructured.Unstructured) error {
	api := r.cluster.(*simulated).API // A real cluster is never given stored state.
	if name := o.GetNamespace(); name != "" && api.Get(typed.Namespaces.Key("", name)) == nil {
		if _, err := api.Create(kube.WithActor(ctx, history.User), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
	}
	return api.Restore(ctx, o)
}

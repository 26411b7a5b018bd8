package statefulset

import (
	"bytes"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

const hashLabel = "controller.kubernetes.io/hash"

func revisionOf(pod *corev1.Pod) string { return pod.Labels[appsv1.StatefulSetRevisionLabel] }

// findRevisions sets the current and update revisions, and sorts history.
func (p *pass) findRevisions(ctx context.Context, history []*appsv1.ControllerRevision) (err error) {
	slices.SortFunc(history, workload.ByRevision)
	if p.update, err = p.updateRevision(ctx, history); err != nil {
		return err
	}
	p.current = p.update
	for _, r := range history {
		if r.Name == p.set.Status.CurrentRevision {
			p.current = r
		}
	}
	return nil
}

func (p *pass) updateRevision(ctx context.Context, history []*appsv1.ControllerRevision) (*appsv1.ControllerRevision, error) {
	if known := p.knownUpdate(history); known != nil {
		return known, nil
	}
	data, err := workload.Encode(&p.set.Spec.Template, p.version())
	if err != nil {
		return nil, err
	}
	if len(history) == 0 {
		return p.createRevision(ctx, data, 1)
	}
	newest := history[len(history)-1]
	for _, r := range slices.Backward(history) {
		switch {
		case !bytes.Equal(r.Data.Raw, data):
		case r == newest:
			return r, nil
		default:
			// A rollback: the old revision becomes the newest.
			return typed.Update(ctx, p.client, r, func(r *appsv1.ControllerRevision) { r.Revision = newest.Revision + 1 })
		}
	}
	if p.behaviour.SemanticRevisions && p.means(newest, data) {
		return newest, nil
	}
	return p.createRevision(ctx, data, newest.Revision+1)
}

// knownUpdate returns the last sync's update revision, if it is still the newest and the set has
// not been edited since. That spares encoding the template.
func (p *pass) knownUpdate(history []*appsv1.ControllerRevision) *appsv1.ControllerRevision {
	last := p.rosters[kube.KeyOf(p.set)]
	if last == nil || len(history) == 0 {
		return nil
	}
	newest := history[len(history)-1]
	if last.basis != (basis{p.set.UID, p.set.Generation, p.behaviour, newest.Name}) {
		return nil
	}
	return newest
}

// means tells whether r gives data once this version has defaulted and encoded it.
func (p *pass) means(r *appsv1.ControllerRevision, data []byte) bool {
	template, err := workload.Decode(r)
	if err != nil {
		return false
	}
	kinds.DefaultPodTemplate(template, p.version())
	again, err := workload.Encode(template, p.version())
	return err == nil && bytes.Equal(again, data)
}

func (p *pass) createRevision(ctx context.Context, data []byte, number int64) (*appsv1.ControllerRevision, error) {
	for ; ; *p.status.CollisionCount++ {
		r := workload.NewRevision(p.set, &p.set.Spec.Template, data, number, hashLabel, workload.Hash(data, *p.status.CollisionCount))
		switch namesake := typed.Revisions.Get(p.client, r.Namespace, r.Name); {
		case namesake == nil:
			return typed.Create(ctx, p.client, r)
		case bytes.Equal(namesake.Data.Raw, data):
			return namesake, nil
		}
	}
}

// prune deletes the oldest of the revisions that nothing uses, down to the limit.
func (p *pass) prune(ctx context.Context, history []*appsv1.ControllerRevision) error {
	limit := int(*p.set.Spec.RevisionHistoryLimit)
	if limit < 0 || len(history) <= limit {
		return nil
	}
	unused := slices.DeleteFunc(history, func(r *appsv1.ControllerRevision) bool {
		return r.Name == p.current.Name || r.Name == p.update.Name || p.roster.using[r.Name] > 0
	})
	return workload.Delete(ctx, p.client, unused[:max(0, len(unused)-limit)]...)
}

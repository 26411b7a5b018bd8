package daemonset

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

const (
	hashLabel       = appsv1.DefaultDaemonSetUniqueLabelKey
	generationLabel = "pod-template-generation"
)

// updated also trusts the count of template changes that the API server keeps,
// so a new revision that no write caused replaces no pod.
func (p *pass) updated(pod *corev1.Pod) bool {
	generation, counted := p.ds.Annotations[appsv1.DeprecatedTemplateGeneration]
	return pod.Labels[hashLabel] == p.hash || counted && pod.Labels[generationLabel] == generation
}

// findRevision makes the revision with the DaemonSet's template the newest, and
// returns the others, lowest first.
func (p *pass) findRevision(ctx context.Context) ([]*appsv1.ControllerRevision, error) {
	history, err := p.revisions.Claim(ctx, p.ds)
	if err != nil {
		return nil, err
	}
	data, err := workload.Encode(&p.ds.Spec.Template, p.version())
	if err != nil {
		return nil, err
	}
	slices.SortFunc(history, workload.ByRevision)
	var current *appsv1.ControllerRevision
	var old []*appsv1.ControllerRevision
	next := int64(1)
	for _, r := range history {
		if bytes.Equal(r.Data.Raw, data) {
			current = r
		} else {
			old, next = append(old, r), r.Revision+1
		}
	}
	if current == nil {
		return old, p.createRevision(ctx, data, next)
	}
	p.hash = current.Labels[hashLabel]
	if current.Revision < next {
		_, err = typed.Update(ctx, p.client, current, func(r *appsv1.ControllerRevision) { r.Revision = next })
	}
	return old, err
}

func (p *pass) createRevision(ctx context.Context, data []byte, number int64) error {
	collisions := ptr.Deref(p.ds.Status.CollisionCount, 0)
	p.hash = workload.Hash(data, collisions)
	r := workload.NewRevision(p.ds, &p.ds.Spec.Template, data, number, hashLabel, p.hash)
	namesake := typed.Revisions.Get(p.client, r.Namespace, r.Name)
	if namesake == nil {
		_, err := p.client.Create(ctx, r)
		return err
	}
	if bytes.Equal(namesake.Data.Raw, data) {
		return nil
	}
	if _, err := typed.UpdateStatus(ctx, p.client, p.ds, func(ds *appsv1.DaemonSet) { ds.Status.CollisionCount = new(collisions + 1) }); err != nil {
		return err
	}
	return fmt.Errorf("%s exists with another template", kube.KeyOf(namesake))
}

// prune deletes old revisions that no pod uses, until the rest are within the limit.
func (p *pass) prune(ctx context.Context, old []*appsv1.ControllerRevision, pods []*corev1.Pod) error {
	excess := max(0, len(old)-int(*p.ds.Spec.RevisionHistoryLimit))
	unused := slices.DeleteFunc(old, func(r *appsv1.ControllerRevision) bool {
		return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Labels[hashLabel] == r.Labels[hashLabel] })
	})
	return workload.Delete(ctx, p.client, unused[:min(excess, len(unused))]...)
}

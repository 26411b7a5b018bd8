package deployment

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
)

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	historyAnnotation  = "deployment.kubernetes.io/revision-history"
	desiredAnnotation  = "deployment.kubernetes.io/desired-replicas"
	maxAnnotation      = "deployment.kubernetes.io/max-replicas"

	hashLabel = appsv1.DefaultDeploymentUniqueLabelKey
)

// notInherited are the annotations that a ReplicaSet does not take from its Deployment.
var notInherited = []string{
	corev1.LastAppliedConfigAnnotation, appsv1.DeprecatedRollbackTo,
	revisionAnnotation, historyAnnotation, desiredAnnotation, maxAnnotation,
}

// sortOut finds the latest ReplicaSet by meaning, so that no change of encoding
// or defaults rolls a Deployment, and makes it the newest revision.
func (p *pass) sortOut(ctx context.Context, sets []*appsv1.ReplicaSet) error {
	slices.SortFunc(sets, workload.ByAge)
	i := slices.IndexFunc(sets, p.hasTemplate)
	if i < 0 {
		p.old = sets
		return nil
	}
	p.latest = sets[i]
	p.old = slices.Delete(sets, i, i+1)
	if annotations := p.annotationsFor(p.latest); !maps.Equal(annotations, p.latest.Annotations) || p.latest.Spec.MinReadySeconds != p.d.Spec.MinReadySeconds {
		updated, err := typed.Update(ctx, p.client, p.latest, func(rs *appsv1.ReplicaSet) {
			rs.Annotations, rs.Spec.MinReadySeconds = annotations, p.d.Spec.MinReadySeconds
		})
		if err != nil {
			return err
		}
		p.latest = updated
	}
	metav1.SetMetaDataAnnotation(&p.d.ObjectMeta, revisionAnnotation, p.latest.Annotations[revisionAnnotation])
	if progressing(&p.d.Status) == nil {
		p.setProgress(&p.d.Status, corev1.ConditionTrue, "FoundNewReplicaSet", fmt.Sprintf("Found new replica set %q", p.latest.Name))
	}
	return nil
}

func (p *pass) hasTemplate(rs *appsv1.ReplicaSet) bool {
	a, b := p.d.Spec.Template, rs.Spec.Template
	a.Labels, b.Labels = maps.Clone(a.Labels), maps.Clone(b.Labels)
	delete(a.Labels, hashLabel)
	delete(b.Labels, hashLabel)
	return equality.Semantic.DeepEqual(&a, &b)
}

// annotationsFor returns the annotations that rs should have as the latest.
func (p *pass) annotationsFor(rs *appsv1.ReplicaSet) map[string]string {
	annotations := map[string]string{}
	maps.Copy(annotations, rs.Annotations)
	for key, value := range p.d.Annotations {
		if !slices.Contains(notInherited, key) {
			annotations[key] = value
		}
	}
	var highest int32
	for _, old := range p.old {
		highest = max(highest, number(old, revisionAnnotation))
	}
	if was := number(rs, revisionAnnotation); was <= highest {
		annotations[revisionAnnotation] = fmt.Sprint(highest + 1)
		if was > 0 {
			annotations[historyAnnotation] = strings.TrimPrefix(fmt.Sprintf("%s,%d", annotations[historyAnnotation], was), ",")
		}
	}
	return annotations
}

// number reads a numeric annotation, or gives zero.
func number(rs *appsv1.ReplicaSet, annotation string) int32 {
	n, _ := strconv.ParseInt(rs.Annotations[annotation], 10, 32)
	return int32(n)
}

// createLatest takes a ReplicaSet in the way for a hash collision, even one that
// it made itself and admission altered. Such a Deployment makes them without end.
func (p *pass) createLatest(ctx context.Context, replicas int32) error {
	data, err := json.Marshal(&p.d.Spec.Template)
	if err != nil {
		return err
	}
	collisions := ptr.Deref(p.d.Status.CollisionCount, 0)
	hash := workload.Hash(data, collisions)
	rs := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: p.d.Namespace, Name: p.d.Name + "-" + hash,
			OwnerReferences: []metav1.OwnerReference{workload.ControllerRef(p.d)},
		},
		Spec: appsv1.ReplicaSetSpec{
			MinReadySeconds: p.d.Spec.MinReadySeconds,
			Selector:        metav1.CloneSelectorAndAddLabel(p.d.Spec.Selector, hashLabel, hash),
			Template:        *p.d.Spec.Template.DeepCopy(),
		},
	}
	metav1.SetMetaDataLabel(&rs.Spec.Template.ObjectMeta, hashLabel, hash)
	rs.Labels, rs.Annotations = maps.Clone(rs.Spec.Template.Labels), p.annotationsFor(rs)
	p.setSize(rs, replicas)

	if namesake := typed.ReplicaSets.Get(p.client, rs.Namespace, rs.Name); namesake != nil {
		p.d.Status.CollisionCount = new(collisions + 1)
		return fmt.Errorf("%s exists with another template or owner", kube.KeyOf(namesake))
	}
	name := rs.Name
	if p.latest, err = typed.Create(ctx, p.client, rs); err != nil {
		p.setProgress(&p.d.Status, corev1.ConditionFalse, "ReplicaSetCreateError", fmt.Sprintf("Failed to create new replica set %q: %v", name, err))
		return err
	}
	metav1.SetMetaDataAnnotation(&p.d.ObjectMeta, revisionAnnotation, p.latest.Annotations[revisionAnnotation])
	p.setProgress(&p.d.Status, corev1.ConditionTrue, "NewReplicaSetCreated", fmt.Sprintf("Created new replica set %q", name))
	return nil
}

// prune deletes the lowest revisions beyond the limit, if they are empty.
func (p *pass) prune(ctx context.Context) error {
	old := slices.DeleteFunc(slices.Clone(p.old), func(rs *appsv1.ReplicaSet) bool { return rs.DeletionTimestamp != nil })
	slices.SortStableFunc(old, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Compare(number(a, revisionAnnotation), number(b, revisionAnnotation))
	})
	excess := old[:max(0, len(old)-int(*p.d.Spec.RevisionHistoryLimit))]
	return workload.Delete(ctx, p.client, slices.DeleteFunc(excess, func(rs *appsv1.ReplicaSet) bool {
		return size(rs) != 0 || rs.Status.Replicas != 0 || rs.Generation > rs.Status.ObservedGeneration
	})...)
}

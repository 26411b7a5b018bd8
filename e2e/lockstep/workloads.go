//go:build e2e

package lockstep

import (
	"context"
	"fmt"
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	name       = "web"
	firstImage = "app:1"
)

// workloads each generate an object, and the edits that suit it. If its
// template can change, the first three change it.
var workloads = map[string]func(*rollout) (client.Object, []edit){
	"StatefulSet": statefulSet, "Deployment": deployment, "DaemonSet": daemonSet, "Job": job,
}

// Kind names the workload of the n-th rollout.
func Kind(n int) string {
	turns := []string{"StatefulSet", "Deployment", "StatefulSet", "Deployment", "DaemonSet", "StatefulSet", "Deployment", "DaemonSet", "StatefulSet", "Job"}
	return turns[n%len(turns)]
}

// edit is something that a user does, or that befalls a pod.
type edit func(context.Context) error

func selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
}

func template() corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name, "tier": "front"}, Annotations: map[string]string{"note": "a<b"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: firstImage}}},
	}
}

func claimSpec() corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		StorageClassName: new("disk"),
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}
}

// template sometimes has a volume with metadata of its own, which revisions encode too.
func (r *rollout) template() corev1.PodTemplateSpec {
	t := template()
	if r.oneIn(4) {
		t.Spec.Volumes = []corev1.Volume{{Name: "scratch", VolumeSource: corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: claimSpec()}},
		}}}
	}
	return t
}

func (r *rollout) minReadySeconds() int32 {
	if r.slow = r.oneIn(4); r.slow {
		return minReadySeconds
	}
	return 0
}

func (r *rollout) historyLimit() *int32 { return pick(r.random, nil, new(int32(0)), new(int32(1))) }

func amount(random *rand.Rand, from ...string) *intstr.IntOrString {
	return new(intstr.Parse(pick(random, from...)))
}

func statefulSet(r *rollout) (client.Object, []edit) {
	spec := appsv1.StatefulSetSpec{
		Selector: selector(), Template: r.template(), ServiceName: name,
		Replicas: new(2 + r.random.Int32N(3)), MinReadySeconds: r.minReadySeconds(), RevisionHistoryLimit: r.historyLimit(),
		PodManagementPolicy: pick(r.random, appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement),
		Ordinals:            pick(r.random, nil, nil, &appsv1.StatefulSetOrdinals{Start: 2}),
	}
	edits := []edit{r.newImage, r.newImage, r.badImage, r.rollBack, r.scale, r.scale, r.killPod, r.upsetPod, r.annotate, r.reown,
		r.patchOf(`{"spec":{"ordinals":{"start":%d}}}`, 4)}
	if r.oneIn(5) {
		spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
		edits = append(edits, r.killPod, r.killPod)
	} else {
		spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(pick[int32](r.random, 0, 0, 1, 2))}
		edits = append(edits, r.patchOf(`{"spec":{"updateStrategy":{"rollingUpdate":{"partition":%d}}}}`, 3))
	}
	if r.oneIn(2) {
		policies := []appsv1.PersistentVolumeClaimRetentionPolicyType{"Retain", "Delete"}
		spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: claimSpec()}}
		spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenDeleted: pick(r.random, policies...), WhenScaled: pick(r.random, policies...),
		}
	}
	return &appsv1.StatefulSet{Spec: spec}, edits
}

func deployment(r *rollout) (client.Object, []edit) {
	spec := appsv1.DeploymentSpec{
		Selector: selector(), Template: r.template(), ProgressDeadlineSeconds: new(int32(2 * minReadySeconds)),
		Replicas: new(2 + r.random.Int32N(4)), MinReadySeconds: r.minReadySeconds(), RevisionHistoryLimit: r.historyLimit(),
		Strategy: pick(r.random,
			appsv1.DeploymentStrategy{},
			appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
			appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: amount(r.random, "1", "2", "60%"), MaxUnavailable: amount(r.random, "0", "1", "50%")}},
			appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: amount(r.random, "0"), MaxUnavailable: amount(r.random, "1", "2", "10%")}},
		),
	}
	edits := []edit{r.newImage, r.newImage, r.badImage, r.rollBack, r.scale, r.scale, r.killPod, r.upsetPod, r.cheapenPod, r.annotate, r.reown}
	// Paused with no history, the real controller can scale a ReplicaSet up and
	// delete it in one sync, and how many pods that makes is down to a race.
	if limit := spec.RevisionHistoryLimit; limit == nil || *limit > 0 {
		edits = append(edits, r.toggle("paused"), r.toggle("paused"), r.toggle("paused"))
	}
	return &appsv1.Deployment{Spec: spec}, edits
}

// daemonSet takes an edit only once the last has played out: with old pods of
// several revisions, Go's map order decides which the real controller replaces.
func daemonSet(r *rollout) (client.Object, []edit) {
	r.patient = true
	spec := appsv1.DaemonSetSpec{
		Selector: selector(), Template: r.template(), MinReadySeconds: r.minReadySeconds(), RevisionHistoryLimit: r.historyLimit(),
		UpdateStrategy: pick(r.random,
			appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType},
			appsv1.DaemonSetUpdateStrategy{},
			appsv1.DaemonSetUpdateStrategy{RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxUnavailable: amount(r.random, "2", "30%")}},
			appsv1.DaemonSetUpdateStrategy{RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxSurge: amount(r.random, "1", "50%"), MaxUnavailable: amount(r.random, "0")}},
		),
	}
	spec.Template.Spec.HostNetwork = r.oneIn(4)
	spec.Template.Spec.NodeSelector = pick(r.random, nil, map[string]string{poolLabel: "large"})
	bad := r.badImage
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil && rolling.MaxSurge != nil {
		// Map order also decides where a surge goes after a bad one.
		bad = r.falseStart
	}
	return &appsv1.DaemonSet{Spec: spec}, []edit{r.newImage, r.newImage, bad, r.rollBack, r.killPod, r.upsetPod, r.annotate, r.reown}
}

func job(r *rollout) (client.Object, []edit) {
	spec := batchv1.JobSpec{
		Template: r.template(), Parallelism: new(1 + r.random.Int32N(3)), Completions: new(2 + r.random.Int32N(3)),
		BackoffLimit:         pick(r.random, nil, new(int32(0)), new(int32(1))),
		CompletionMode:       new(pick(r.random, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)),
		PodReplacementPolicy: new(pick(r.random, batchv1.TerminatingOrFailed, batchv1.Failed)),
	}
	spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	if *spec.CompletionMode == batchv1.NonIndexedCompletion && r.oneIn(3) {
		spec.Completions = nil
	}
	suspend := r.toggle("suspend")
	// From 1.32 until patches of November 2025, the real API server refuses the
	// status of a resumed Job (kubernetes/kubernetes#134521). The simulator does not.
	if v := r.simulator.API.Version(); v.Minor == 32 || v.Minor == 33 || v.Minor == 34 && v.Patch < 2 {
		suspend = func(ctx context.Context) error { return r.patch(ctx, `{"spec":{"suspend":true}}`) }
	}
	return &batchv1.Job{Spec: spec}, []edit{suspend, suspend, r.annotate, r.annotate}
}

func (r *rollout) addBudget(ctx context.Context) error {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: name}}
	budget.Spec.Selector, budget.Spec.MinAvailable = selector(), amount(r.random, "1", "2")
	return r.create(ctx, fmt.Sprint("create a budget with minAvailable ", budget.Spec.MinAvailable), budget)
}

package main

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// gateway brings the Deployment, its autoscaler and its Service in line with the Store.
func (p *pass) gateway(ctx context.Context) error {
	if p.withoutGateway {
		return nil
	}
	deployment := &appsv1.Deployment{ObjectMeta: p.named("gateway")}
	if err := p.ensureDeployment(ctx, deployment); err != nil {
		return err
	}
	if err := p.ensureAutoscaler(ctx, deployment.Name); err != nil {
		return err
	}
	service := &corev1.Service{ObjectMeta: p.named("gateway")}
	if p.flaw == serviceRecreated && p.first {
		if err := p.Delete(ctx, service); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return p.ensure(ctx, service, func() {
		service.Spec.Selector = p.labels("gateway")
		if p.flaw == selectorMatchesNothing {
			service.Spec.Selector["app"] = "gateway"
		}
		service.Spec.Ports = []corev1.ServicePort{{Name: "client", Protocol: corev1.ProtocolTCP, Port: p.spec.Gateway.Port, TargetPort: intstr.FromInt32(7001)}}
	})
}

func (p *pass) ensureDeployment(ctx context.Context, d *appsv1.Deployment) error {
	if p.flaw != managerRenamed {
		return p.ensure(ctx, d, func() { p.renderGateway(d) })
	}
	var running appsv1.Deployment
	if err := p.live.Get(ctx, client.ObjectKeyFromObject(d), &running); client.IgnoreNotFound(err) != nil {
		return err
	}
	d.Spec.Replicas = running.Spec.Replicas
	d.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("Deployment"))
	p.renderGateway(d)
	if err := ctrl.SetControllerReference(p.store, d, p.Scheme()); err != nil {
		return err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(d)
	if err != nil {
		return err
	}
	return p.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields}), client.FieldOwner("store/gateway"), client.ForceOwnership)
}

func (p *pass) renderGateway(d *appsv1.Deployment) {
	spec := p.spec.Gateway
	d.Spec.Selector = &metav1.LabelSelector{MatchLabels: p.labels("gateway")}
	if p.flaw == selectorGrown {
		d.Spec.Selector.MatchLabels[managerLabel] = "store"
	}
	autoscaled := spec.MaxReplicas > 0 && d.Spec.Replicas != nil
	if p.flaw == hpaReset && p.first {
		autoscaled = false
	}
	if autoscaled {
		// The count is the autoscaler's, and is only kept within its bounds.
		d.Spec.Replicas = new(min(max(*d.Spec.Replicas, spec.Replicas), spec.mostReplicas()))
	} else {
		d.Spec.Replicas = &spec.Replicas
	}
	want := p.gatewayTemplate()
	if p.flaw == labelsOnlyMerged {
		want.Labels = labels.Merge(d.Spec.Template.Labels, want.Labels)
	}
	if sum := digest(want); d.Annotations[templateAnnotation] != sum {
		// The annotations are somebody else's, such as that of kubectl rollout restart.
		want.Annotations = d.Spec.Template.Annotations
		d.Spec.Template = want
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, templateAnnotation, sum)
	}
	if p.flaw == restartReverted {
		d.Spec.Template.Annotations = nil
	}
	if p.flaw == resetsResources {
		d.Spec.Template.Spec.Containers[0].Resources = corev1.ResourceRequirements{}
	}
}

func (g gatewaySpec) mostReplicas() int32 { return max(g.MaxReplicas, g.Replicas) }

// processSeed is new in each process, as the order of a hash table is in many runtimes.
var processSeed = maphash.MakeSeed()

func (p *pass) gatewayTemplate() corev1.PodTemplateSpec {
	spec := p.spec.Gateway
	// The operator's own labels win, since the selector depends on them.
	podLabels := labels.Merge(spec.PodLabels, p.labels("gateway"))
	podLabels[managerLabel] = "store"

	container := corev1.Container{Name: "gateway", Image: "example.com/gateway:1", Args: []string{"--proxy=" + *p.proxy.Load()}}
	names := slices.Sorted(maps.Keys(spec.Env))
	if p.flaw == envOrder {
		slices.SortFunc(names, func(a, b string) int {
			return cmp.Compare(maphash.String(processSeed, a), maphash.String(processSeed, b))
		})
	}
	for _, name := range names {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: spec.Env[name]})
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: podLabels}, Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
}

func (p *pass) ensureAutoscaler(ctx context.Context, deployment string) error {
	spec, autoscaler := p.spec.Gateway, &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: p.named("gateway")}
	if spec.MaxReplicas > 0 {
		return p.ensure(ctx, autoscaler, func() {
			autoscaler.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: deployment}
			autoscaler.Spec.MinReplicas, autoscaler.Spec.MaxReplicas = &spec.Replicas, spec.mostReplicas()
		})
	}
	if err := p.live.Get(ctx, client.ObjectKeyFromObject(autoscaler), autoscaler); err != nil {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(p.Delete(ctx, autoscaler))
}

package resource

import (
	"encoding/json"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// ConvertBuiltin returns a built-in object as the equivalent type t. The result
// shares nothing with o.
func (t *Type) ConvertBuiltin(o kube.Object) (out kube.Object, err error) {
	switch o := Copy(o).(type) {
	case *corev1.Event:
		out = newEvent(o)
	case *eventsv1.Event:
		out = coreEvent(o)
	case *autoscalingv1.HorizontalPodAutoscaler:
		out = autoscalerV2(o)
	case *autoscalingv2.HorizontalPodAutoscaler:
		out = autoscalerV1(o)
	default:
		// The other kinds have the same fields in each version that is served.
		data, err := json.Marshal(o)
		if err != nil {
			return nil, err
		}
		out = t.New()
		if err := json.Unmarshal(data, out); err != nil {
			return nil, err
		}
	}
	return t.Adopt(out)
}

func newEvent(e *corev1.Event) *eventsv1.Event {
	return &eventsv1.Event{
		ObjectMeta: e.ObjectMeta, EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Action: e.Action, Reason: e.Reason, Regarding: e.InvolvedObject, Related: e.Related, Note: e.Message, Type: e.Type,
		DeprecatedSource: e.Source, DeprecatedCount: e.Count,
		DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp,
	}
}

func coreEvent(e *eventsv1.Event) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: e.ObjectMeta, EventTime: e.EventTime, Series: (*corev1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Action: e.Action, Reason: e.Reason, InvolvedObject: e.Regarding, Related: e.Related, Message: e.Note, Type: e.Type,
		Source: e.DeprecatedSource, Count: e.DeprecatedCount,
		FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp,
	}
}

// What autoscaling/v1 has no field for travels in annotations, so that a write
// through that version loses nothing. A real server uses these names too, but
// an older encoding for the metrics.
const (
	metricsAnnotation  = "autoscaling.alpha.kubernetes.io/metrics"
	behaviorAnnotation = "autoscaling.alpha.kubernetes.io/behavior"
)

const defaultCPUUtilization = int32(80)

func autoscalerV1(a *autoscalingv2.HorizontalPodAutoscaler) *autoscalingv1.HorizontalPodAutoscaler {
	out := &autoscalingv1.HorizontalPodAutoscaler{
		ObjectMeta: a.ObjectMeta,
		Spec: autoscalingv1.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv1.CrossVersionObjectReference(a.Spec.ScaleTargetRef),
			MinReplicas:    a.Spec.MinReplicas, MaxReplicas: a.Spec.MaxReplicas,
		},
		Status: autoscalingv1.HorizontalPodAutoscalerStatus{
			ObservedGeneration: a.Status.ObservedGeneration, LastScaleTime: a.Status.LastScaleTime,
			CurrentReplicas: a.Status.CurrentReplicas, DesiredReplicas: a.Status.DesiredReplicas,
		},
	}
	others := slices.DeleteFunc(a.Spec.Metrics, func(m autoscalingv2.MetricSpec) bool {
		cpu := m.Resource != nil && m.Resource.Name == corev1.ResourceCPU && m.Resource.Target.AverageUtilization != nil
		if cpu && out.Spec.TargetCPUUtilizationPercentage == nil {
			out.Spec.TargetCPUUtilizationPercentage = m.Resource.Target.AverageUtilization
		}
		return cpu
	})
	if len(others) > 0 {
		stash(out, metricsAnnotation, others)
	}
	if a.Spec.Behavior != nil {
		stash(out, behaviorAnnotation, a.Spec.Behavior)
	}
	return out
}

func autoscalerV2(a *autoscalingv1.HorizontalPodAutoscaler) *autoscalingv2.HorizontalPodAutoscaler {
	out := &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: a.ObjectMeta,
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(a.Spec.ScaleTargetRef),
			MinReplicas:    a.Spec.MinReplicas, MaxReplicas: a.Spec.MaxReplicas,
			Metrics:  unstash[[]autoscalingv2.MetricSpec](a, metricsAnnotation),
			Behavior: unstash[*autoscalingv2.HorizontalPodAutoscalerBehavior](a, behaviorAnnotation),
		},
		Status: autoscalingv2.HorizontalPodAutoscalerStatus{
			ObservedGeneration: a.Status.ObservedGeneration, LastScaleTime: a.Status.LastScaleTime,
			CurrentReplicas: a.Status.CurrentReplicas, DesiredReplicas: a.Status.DesiredReplicas,
		},
	}
	cpu := a.Spec.TargetCPUUtilizationPercentage
	if cpu == nil && len(out.Spec.Metrics) == 0 {
		cpu = new(defaultCPUUtilization)
	}
	if cpu != nil {
		out.Spec.Metrics = append(out.Spec.Metrics, autoscalingv2.MetricSpec{
			Type: autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{
				Name:   corev1.ResourceCPU,
				Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: cpu},
			},
		})
	}
	return out
}

func stash[T any](a *autoscalingv1.HorizontalPodAutoscaler, annotation string, value T) {
	data, _ := json.Marshal(value) // API types always encode
	if a.Annotations == nil {
		a.Annotations = map[string]string{}
	}
	a.Annotations[annotation] = string(data)
}

// unstash removes an annotation and returns its value. Like a real server, it
// ignores one that does not parse.
func unstash[T any](a *autoscalingv1.HorizontalPodAutoscaler, annotation string) (value T) {
	var parsed T
	if json.Unmarshal([]byte(a.Annotations[annotation]), &parsed) == nil {
		value = parsed
	}
	delete(a.Annotations, annotation)
	return value
}

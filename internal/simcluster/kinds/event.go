package kinds

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var eventRules = rules[corev1.Event]{
	validName: pathSegmentName,
	validate:  validateEvent,
	fields: func(e *corev1.Event) fields.Set {
		about := &e.InvolvedObject
		return fields.Set{
			"involvedObject.apiVersion":      about.APIVersion,
			"involvedObject.fieldPath":       about.FieldPath,
			"involvedObject.kind":            about.Kind,
			"involvedObject.name":            about.Name,
			"involvedObject.namespace":       about.Namespace,
			"involvedObject.resourceVersion": about.ResourceVersion,
			"involvedObject.uid":             string(about.UID),
			"reason":                         e.Reason,
			"reportingComponent":             e.ReportingController,
			"source":                         cmp.Or(e.Source.Component, e.ReportingController),
			"type":                           e.Type,
		}
	},
}

var newEventRules = rules[eventsv1.Event]{
	fields: func(e *eventsv1.Event) fields.Set {
		about := &e.Regarding
		return fields.Set{
			"regarding.apiVersion":      about.APIVersion,
			"regarding.fieldPath":       about.FieldPath,
			"regarding.kind":            about.Kind,
			"regarding.name":            about.Name,
			"regarding.namespace":       about.Namespace,
			"regarding.resourceVersion": about.ResourceVersion,
			"regarding.uid":             string(about.UID),
			"reason":                    e.Reason,
			"reportingController":       e.ReportingController,
			"type":                      e.Type,
		}
	},
}

func validateEvent(c *checker, e, _ *corev1.Event) {
	about := e.InvolvedObject.Namespace
	misplaced := about == "" && e.Namespace != metav1.NamespaceDefault
	// Only the older form of event, which has no eventTime, is held to its object's namespace.
	if e.EventTime.IsZero() {
		misplaced = misplaced || about != "" && about != e.Namespace
	} else {
		misplaced = misplaced && e.Namespace != metav1.NamespaceSystem
		c.required(field.NewPath("reportingComponent"), e.ReportingController, qualifiedName)
		c.required(field.NewPath("reportingInstance"), e.ReportingInstance, atMost(128))
		c.required(field.NewPath("action"), e.Action, atMost(128))
		c.required(field.NewPath("reason"), e.Reason, atMost(128))
		c.matches(field.NewPath("message"), e.Message, atMost(1024))
	}
	c.invalid(misplaced, field.NewPath("involvedObject", "namespace"), about, "does not match event.namespace")
}

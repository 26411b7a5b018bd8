package history

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
)

// Write is a change to a stored object.
type Write struct{ kube.Write }

func (w Write) String() string {
	return fmt.Sprintf("%s (resource version %d)", describe(w.Request), w.ResourceVersion)
}

func describe(r kube.Request) string {
	if r.Subresource != "" {
		return fmt.Sprintf("%s: %s %s of %s", r.Actor, r.Verb, r.Subresource, r.Key)
	}
	return fmt.Sprintf("%s: %s %s", r.Actor, r.Verb, r.Key)
}

// Chatter tells whether a kind is one that healthy programs write for ever.
func Chatter(key kube.Key) bool {
	switch key.Kind {
	case "Event":
		return key.Group == "" || key.Group == "events.k8s.io"
	case "Lease":
		return key.Group == "coordination.k8s.io"
	}
	return false
}

// Substantial is false for status, leases and events.
func (w Write) Substantial() bool {
	return w.Subresource != "status" && !Chatter(w.Key) && !w.onlyInlineStatus()
}

// onlyInlineStatus recognises a status write to a kind with no subresource.
func (w Write) onlyInlineStatus() bool {
	before, ok := w.Before.(*unstructured.Unstructured)
	after, ok2 := w.After.(*unstructured.Unstructured)
	if !ok || !ok2 || reflect.DeepEqual(before.Object["status"], after.Object["status"]) {
		return false
	}
	for name, value := range after.Object {
		if name != "status" && name != "metadata" && !reflect.DeepEqual(value, before.Object[name]) {
			return false
		}
	}
	return maps.Equal(before.GetLabels(), after.GetLabels()) && maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}

// Removes tells whether the write is the one that starts an object's deletion.
func (w Write) Removes() bool {
	if w.Before == nil || w.Before.GetDeletionTimestamp() != nil {
		return false
	}
	return w.After == nil || w.After.GetDeletionTimestamp() != nil
}

// Disrupts tells whether the write deletes or evicts a pod that has not
// finished, or changes an image, which restarts that container in place.
func (w Write) Disrupts() bool {
	before, ok := w.Before.(*corev1.Pod)
	if !ok || before.DeletionTimestamp != nil || podstatus.Finished(before) {
		return false
	}
	if w.Removes() {
		return true
	}
	after, ok := w.After.(*corev1.Pod)
	if !ok {
		return false
	}
	sameImage := func(a, b corev1.Container) bool { return a.Image == b.Image }
	// Of the init containers, only sidecars are still running.
	sameSidecar := func(a, b corev1.Container) bool { return a.RestartPolicy == nil || sameImage(a, b) }
	return !slices.EqualFunc(before.Spec.Containers, after.Spec.Containers, sameImage) ||
		!slices.EqualFunc(before.Spec.InitContainers, after.Spec.InitContainers, sameSidecar)
}

// Available tells whether a pod serves. A terminating pod does not.
func Available(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

package live

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	sim "github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

// guess says who made a write that did not pass through rollcheck. The checks need
// only know that it was neither the user nor the operator; the name is for people.
func (c *Cluster) guess(write kube.Write) kube.Request {
	switch w := (history.Write{Write: write}); {
	case w.Before == nil:
		return kube.Request{Verb: kube.Create, Actor: c.controllerOf(w.After, manager(w))}
	case w.Removes():
		return kube.Request{Verb: kube.Delete, Actor: c.controllerOf(w.Before, itself)}
	case w.After == nil:
		return kube.Request{Verb: kube.Delete, Actor: itself}
	case binds(w):
		return kube.Request{Verb: kube.Update, Subresource: "binding", Actor: "scheduler"}
	case onlyStatus(w):
		return kube.Request{Verb: kube.Update, Subresource: "status", Actor: manager(w)}
	default:
		return kube.Request{Verb: kube.Update, Actor: manager(w)}
	}
}

// controllerOf names the built-in controller that looks after an object.
func (c *Cluster) controllerOf(o kube.Object, otherwise string) string {
	switch owner := metav1.GetControllerOfNoCopy(o); {
	case c.orphaned(o):
		return "garbage-collector"
	case owner != nil && slices.Contains([]string{"apps", "batch"}, typed.OwnerKind(*owner).Group):
		return strings.ToLower(owner.Kind) + "-controller"
	}
	return otherwise
}

// manager returns the field manager whose entry a write changed.
func manager(w history.Write) string {
	for _, entry := range w.After.GetManagedFields() {
		same := func(old metav1.ManagedFieldsEntry) bool { return reflect.DeepEqual(old, entry) }
		if entry.Manager != "" && (w.Before == nil || !slices.ContainsFunc(w.Before.GetManagedFields(), same)) {
			return entry.Manager
		}
	}
	return itself
}

func onlyStatus(w history.Write) bool {
	rest := func(o kube.Object) map[string]any {
		content := maps.Clone(fieldpath.Content(o))
		metadata, _ := content["metadata"].(map[string]any)
		metadata = maps.Clone(metadata)
		delete(metadata, "resourceVersion")
		delete(metadata, "managedFields")
		content["metadata"], content["status"] = metadata, nil
		return content
	}
	return reflect.DeepEqual(rest(w.Before), rest(w.After))
}

// isHeartbeat is true of what kubelets keep writing about their nodes.
func isHeartbeat(w kube.Write) bool {
	before, after, _ := typed.Nodes.Change(w)
	return before != nil && after != nil && sim.Readiness(before) == sim.Readiness(after) &&
		maps.Equal(before.Labels, after.Labels) && reflect.DeepEqual(before.Spec, after.Spec)
}

var namespaceKind = corev1.SchemeGroupVersion.WithKind("Namespace").GroupKind()

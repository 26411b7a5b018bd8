//go:build e2e

package lockstep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// side is one cluster's half of a Pair.
type side struct {
	cluster   view
	client    client.Client
	namespace string
	described map[kube.Object]string
}

func newSide(v view, c client.Client, namespace string) *side {
	return &side{v, c, namespace, map[kube.Object]string{}}
}

// state is every object in the namespace, whole, but for what describe leaves
// out; which pods share a node; and every pod that there has ever been.
func (s *side) state() []string {
	var lines []string
	objects := s.cluster.objects(s.namespace)
	// A terminating StatefulSet makes revisions as the garbage collector deletes
	// them, and either may have the last word.
	racing := slices.ContainsFunc(typed.StatefulSets.Among(objects), func(set *appsv1.StatefulSet) bool { return set.DeletionTimestamp != nil })
	for _, o := range objects {
		if _, revision := o.(*appsv1.ControllerRevision); !revision || !racing {
			lines = append(lines, s.describe(o))
		}
	}
	for _, pod := range s.pods() {
		lines = append(lines, "Placed "+pod.place)
	}
	for _, pod := range s.cluster.created(s.namespace) {
		lines = append(lines, "Created "+title(pod))
	}
	slices.Sort(lines)
	return lines
}

// placedPod is a pod, with a description that it shares only with pods that no
// controller could tell from it.
type placedPod struct {
	*corev1.Pod
	place string
}

// pods is sorted by place, so that an index picks like pods on both sides.
func (s *side) pods() []placedPod {
	var pods []placedPod
	onNode := map[string][]string{}
	for _, o := range s.cluster.objects(s.namespace) {
		if pod, ok := o.(*corev1.Pod); ok {
			pods = append(pods, placedPod{pod, summary(pod)})
			onNode[daemonNode(pod)] = append(onNode[daemonNode(pod)], summary(pod))
		}
	}
	for i, pod := range pods {
		if node := daemonNode(pod.Pod); node != "" && len(onNode[node]) > 1 {
			pods[i].place += fmt.Sprintf(", on a node with %q", slices.Sorted(slices.Values(onNode[node])))
		}
	}
	slices.SortFunc(pods, func(a, b placedPod) int { return cmp.Compare(a.place, b.place) })
	return pods
}

// daemonNode returns the node that a DaemonSet's pod is for, or "".
func daemonNode(pod *corev1.Pod) string {
	if pod.Spec.Affinity == nil {
		return ""
	}
	return pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0]
}

// title is a pod's stable name, if it has one, and its image.
func title(pod *corev1.Pod) string {
	return cmp.Or(pod.Spec.Hostname, "pod") + " " + pod.Spec.Containers[0].Image
}

func summary(pod *corev1.Pod) string {
	text := title(pod) + " " + string(stageOf(pod))
	if cost, ok := pod.Annotations[corev1.PodDeletionCost]; ok {
		text += " cost " + cost
	}
	if pod.DeletionTimestamp != nil {
		text += " terminating"
	}
	return text
}

var (
	random = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|kube-api-access-\w+|node-\d|10\.96\.\d+\.\d+|\\"web-\w+\\"`)
	image  = regexp.MustCompile(`"image":"([^"]+)"`)
)

// describe gives an object as JSON without times, versions, UIDs, generated
// names and node names. A hash of a Go struct is replaced by the template's image,
// but a StatefulSet's hashes and all revisions' bytes are compared as they are.
func (s *side) describe(o kube.Object) string {
	if text, ok := s.described[o]; ok {
		return text
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	if err != nil {
		panic(err) // It is a k8s.io/api type.
	}
	hash := cmp.Or(o.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey], o.GetLabels()[appsv1.DefaultDaemonSetUniqueLabelKey])
	if o.GetDeletionTimestamp() != nil {
		delete(fields, "status")
	}
	switch o := o.(type) {
	case *corev1.Pod:
		fields["status"] = summary(o)
		if o.Labels[appsv1.StatefulSetPodNameLabel] == "" {
			delete(fields["metadata"].(map[string]any), "name")
		} else {
			hash = ""
		}
	case *corev1.Endpoints, *discoveryv1.EndpointSlice: //nolint:staticcheck // Deprecated, but still written.
		// The only annotation tells when a pod last changed.
		delete(fields["metadata"].(map[string]any), "annotations")
		if o.GetGenerateName() != "" {
			delete(fields["metadata"].(map[string]any), "name")
		}
		sortLists(fields)
	case *corev1.Secret:
		// Each cluster has its own keys.
		for _, entry := range []string{corev1.ServiceAccountTokenKey, corev1.ServiceAccountRootCAKey} {
			if len(o.Data[entry]) > 0 {
				fields["data"].(map[string]any)[entry] = true
			}
		}
	case *appsv1.ControllerRevision:
		fields["data"] = strings.ReplaceAll(string(o.Data.Raw), `"`, `'`)
	}
	prune(fields, o.GetGeneration())
	text := mustJSON(fields)
	if hash != "" {
		text = strings.ReplaceAll(text, hash, "hash-of-"+image.FindStringSubmatch(mustJSON(o))[1])
	}
	s.described[o] = reflect.TypeOf(o).Elem().Name() + " " + random.ReplaceAllString(text, "*")
	return s.described[o]
}

func prune(value any, generation int64) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			prune(item, generation)
		}
	case map[string]any:
		for key, field := range value {
			prune(field, generation)
			switch {
			case (key == "apiVersion" || key == "kind") && value["metadata"] != nil:
				// Protobuf, which the informers speak, does not carry these.
				delete(value, key)
			case key == "resourceVersion" || key == "managedFields" || key == "generation":
				delete(value, key)
			case key == "observedGeneration":
				value[key] = field == generation
			case key == "pod-template-generation":
				// After a rollback like pods differ in it, and either may be picked.
				value[key] = true
			case strings.HasSuffix(key, "Time") || strings.HasSuffix(key, "Timestamp"):
				value[key] = field != nil
			case key == "conditions" && reflect.TypeOf(field).Kind() == reflect.Slice:
				slices.SortFunc(field.([]any), func(a, b any) int { return cmp.Compare(typeOf(a), typeOf(b)) })
			}
		}
	}
}

// sortLists is for objects whose lists are in no set order. An empty list is no list.
func sortLists(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			sortLists(item)
		}
		slices.SortFunc(value, func(a, b any) int { return cmp.Compare(mustJSON(a), mustJSON(b)) })
	case map[string]any:
		for key, field := range value {
			if list, ok := field.([]any); field == nil || ok && len(list) == 0 {
				delete(value, key)
			}
			sortLists(field)
		}
	}
}

func typeOf(condition any) string { return condition.(map[string]any)["type"].(string) }

func mustJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // It came from JSON.
	}
	return string(data)
}

// difference shows the lines that only one side has, field by field.
func difference(real, simulated []string) string {
	only := func(lines, others []string) []string {
		var out []string
		others = slices.Clone(others)
		for _, line := range lines {
			if i := slices.Index(others, line); i >= 0 {
				others = slices.Delete(others, i, i+1)
				continue
			}
			kind, rest, _ := strings.Cut(line, " ")
			if text, err := yaml.JSONToYAML([]byte(rest)); err == nil && strings.HasPrefix(rest, "{") {
				line = kind + "\n" + string(text)
			}
			out = append(out, strings.Split(line, "\n")...)
		}
		return out
	}
	return "they differ (-real +simulated):\n" + gocmp.Diff(only(real, simulated), only(simulated, real))
}

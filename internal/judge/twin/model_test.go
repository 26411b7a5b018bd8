package twin

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
)

// install makes one pod, with some annotations, under a ConfigMap.
func install(owner, image string, annotations map[string]string) history.History {
	b := historytest.New()
	b.Release("v1")
	root := b.Put(history.User, &corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: historytest.Meta(owner)})
	pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: historytest.Meta(owner+"-0", root)}
	pod.Annotations, pod.Spec.Containers = annotations, []corev1.Container{{Name: "app", Image: image}}
	b.Put(b.Operator(), pod)
	b.Rest()
	return b.History()
}

func demo() kube.Key {
	root := kube.Key{Namespace: metav1.NamespaceDefault, Name: "demo"}
	root.Kind = "ConfigMap"
	return root
}

func onlyPod(t *testing.T, made *Twin) *Pod {
	t.Helper()
	root := demo()
	if made == nil || made.Under(root).Len() != 1 {
		t.Fatalf("want one pod in %+v", made)
	}
	return made.Under(root).Pods[0]
}

func stamped(t *testing.T) *Twin {
	t.Helper()
	made, err := New(install("demo", "app:1", map[string]string{"stamp": "a"}), install("demo", "app:1", map[string]string{"stamp": "b"}))
	if err != nil {
		t.Fatal(err)
	}
	return made
}

const stamp, image = ".metadata.annotations.stamp", ".spec.containers[app].image"

func TestAModelSaysWhatVariesInPodsLikeItsOwn(t *testing.T) {
	model := stamped(t)
	pod := onlyPod(t, Like(model, install("demo", "app:2", map[string]string{"stamp": "c"})))
	if !pod.Stable || !pod.Volatile.Has(stamp) || pod.Fields.At(stamp).Set || pod.Fields[image] != "app:2" {
		t.Errorf("got %+v, with %v", pod, pod.Fields)
	}
	if Like(model, install("other", "app:1", map[string]string{"stamp": "c"})) != nil {
		t.Error("it speaks for another object")
	}
	if Like(model, install("demo", "app:1", map[string]string{"stamp-c": "c"})) != nil {
		t.Error("it speaks for a pod that lacks the field that varies")
	}
}

func TestATwinComesBackFromJSON(t *testing.T) {
	written := stamped(t)
	written.Under(demo()).Spec = fieldpath.Fields{".spec.version": "1"}
	written.Under(demo()).Unfinished = true
	text, err := json.Marshal(written)
	var read Twin
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err != nil {
		t.Fatal(err)
	}
	pod := onlyPod(t, &read)
	if !pod.Stable || !pod.Volatile.Has(stamp) || pod.Fields[image] != "app:1" || pod.Object.Name != "demo-0" {
		t.Errorf("got %+v", pod)
	}
	if family := read.Under(demo()); family.Spec[".spec.version"] != "1" || !family.Unfinished {
		t.Errorf("got %+v", family)
	}
}

package resource

import (
	"math/rand"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	fuzz "github.com/google/gofuzz"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// agree edits objects at random, and compares each precedent with what the field
// manager says. Values are few, so that shapes come again with other values in them.
func agree(t *testing.T, kind *Type, edit func(*rand.Rand, kube.Object)) {
	synctest.Test(t, func(t *testing.T) {
		const objects, writesEach = 700, 4
		random := rand.New(rand.NewSource(1))
		precedents.Clear()
		followed := 0
		for range objects {
			old := kind.New()
			for n := range writesEach {
				time.Sleep(time.Duration(random.Intn(2)) * time.Second)
				w := Write{Manager: pick(random, "a", "b"), Version: kinds.DefaultVersion}
				if n > 0 {
					w.Subresource = pick(random, "", "status")
				}
				o := Copy(old)
				edit(random, o)
				want, before := Copy(o), precedents.Len()
				wantErr, err := kind.ask(w, want, old), kind.Own(w, o, old)
				if (err == nil) != (wantErr == nil) {
					t.Fatalf("got the error %v, want %v", err, wantErr)
				} else if err != nil {
					continue
				}
				if diff := cmp.Diff(want.GetManagedFields(), o.GetManagedFields()); diff != "" {
					t.Fatalf("after %+v of\n%s\nthe owners differ:\n%s", w, cmp.Diff(old, want), diff)
				}
				if precedents.Len() == before {
					followed++
				}
				o.SetUID("1")
				old = o
			}
		}
		if followed < objects/2 {
			t.Errorf("only %d writes followed a precedent", followed)
		}
	})
}

func pick[T any](r *rand.Rand, values ...T) T { return values[r.Intn(len(values))] }

func TestPrecedentsForAPod(t *testing.T) {
	agree(t, NewSet(kinds.DefaultVersion).ForKind(Pod), func(r *rand.Rand, o kube.Object) {
		pod, word := o.(*corev1.Pod), func() string { return pick(r, "x", "y") }
		fill := fuzz.New().RandSource(r).NilChance(0.3).NumElements(0, 2).Funcs(
			func(s *string, _ fuzz.Continue) { *s = word() },
			func(q *resource.Quantity, _ fuzz.Continue) { *q = resource.MustParse(pick(r, "1", "1000m", "2")) },
			func(l *corev1.ResourceName, _ fuzz.Continue) { *l = corev1.ResourceName(word()) },
			func(c *corev1.Container, _ fuzz.Continue) {
				*c = corev1.Container{Name: word(), Image: pick(r, "", "1", "2")}
			},
			func(p *corev1.PodIP, _ fuzz.Continue) { p.IP = pick(r, "192.0.2.1", "192.0.2.12") },
			func(o *metav1.OwnerReference, _ fuzz.Continue) { o.UID, o.Name = pick[types.UID](r, "x", "y"), word() },
			func(c *corev1.PodCondition, _ fuzz.Continue) {
				c.Type, c.Reason = corev1.PodConditionType(word()), pick(r, "", "1", "2")
				c.LastTransitionTime = pick(r, metav1.Time{}, metav1.Unix(1, 0), metav1.Unix(1, 5), metav1.Unix(2, 0))
			},
		)
		fill.Fuzz(pick[any](r, &pod.Labels, &pod.Finalizers, &pod.OwnerReferences, &pod.Spec.Containers, &pod.Spec.NodeSelector, &pod.Spec.Overhead,
			&pod.Spec.HostUsers, &pod.Spec.OS, &pod.Status.Conditions, &pod.Status.PodIPs, &pod.Status.Message))
	})
}

func TestPrecedentsForARevision(t *testing.T) {
	kind := NewSet(kinds.DefaultVersion).ForKind(schema.GroupKind{Group: appsv1.GroupName, Kind: "ControllerRevision"})
	agree(t, kind, func(r *rand.Rand, o kube.Object) {
		o.(*appsv1.ControllerRevision).Data.Raw = pick(r, nil, []byte(`{}`), []byte(`{"a":1}`), []byte(`{"a": 1}`), []byte(`{"b":{"c":[1]}}`), []byte(`null`))
	})
}

// Other lists have a status and a reason among their keys.
func TestAConditionThatTurnsLaterHasTheSamePrecedent(t *testing.T) {
	kind := NewSet(kinds.DefaultVersion).ForKind(Pod)
	turn := func(second int64) precedentKey {
		ready := func(status corev1.ConditionStatus, second int64) *corev1.Pod {
			return &corev1.Pod{Status: corev1.PodStatus{Conditions: []corev1.PodCondition{
				{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.Unix(second, 0)},
			}}}
		}
		return kind.newCase(Write{}, ready(corev1.ConditionTrue, second), ready(corev1.ConditionFalse, 1), nil).key
	}
	if turn(2) != turn(3) {
		t.Error("the time of the turn is part of the shape")
	}
}

func TestPrecedentsForACustomKind(t *testing.T) {
	var definition apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict([]byte(`
metadata: {name: things.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {plural: things, kind: Thing}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: &part
            type: object
            properties:
              text: {type: string}
              free: {x-kubernetes-preserve-unknown-fields: true}
              whole: {type: array, items: {type: string}}
              set: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              keyed:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [id]
                items: {type: object, required: [id], properties: {id: {type: string}, text: {type: string}}}
          status: *part
`), &definition); err != nil {
		t.Fatal(err)
	}
	crd.Kind.Default(&definition)
	compiled, errs := crd.Compile(&definition)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	agree(t, customTypes(compiled, kinds.DefaultVersion)[0], func(r *rand.Rand, o kube.Object) {
		word := func() any { return pick(r, "x", "y") }
		item := func() any { return map[string]any{"id": word(), "text": word()} }
		value := pick[any](r, nil, word(), int64(1), []any{}, []any{word()}, []any{word(), word()}, []any{item()}, []any{item(), item()}, item())
		if err := unstructured.SetNestedField(o.(*unstructured.Unstructured).Object, value, pick(r, "spec", "status"), pick(r, "text", "free", "whole", "set", "keyed")); err != nil {
			t.Fatal(err)
		}
	})
}

// An operator shares math/rand with the field manager. Were its draws to depend on which
// precedents there are, a seed would not repeat.
func TestPrecedentsDoNotShowInRandomDraws(t *testing.T) {
	t.Setenv("GODEBUG", "randseednop=0")
	kind := NewSet(kinds.DefaultVersion).ForKind(schema.GroupKind{Kind: "Pod"})
	nextDraw := func() int64 {
		rand.Seed(1) //nolint:staticcheck // The global source is what is tested.
		old := kind.New()
		for _, subresource := range []string{"", "status", ""} {
			pod := Copy(old).(*corev1.Pod)
			if subresource == "" {
				pod.Spec.Hostname += "a"
			} else {
				pod.Status.Phase = corev1.PodRunning
			}
			if err := kind.Own(Write{Manager: "a", Subresource: subresource, Version: kinds.DefaultVersion}, pod, old); err != nil {
				t.Fatal(err)
			}
			pod.UID, old = "1", pod
		}
		return rand.Int63()
	}
	precedents.Clear()
	if without, with := nextDraw(), nextDraw(); without != with || precedents.Len() == 0 {
		t.Errorf("drew %d without precedents, and %d with %d of them", without, with, precedents.Len())
	}
}

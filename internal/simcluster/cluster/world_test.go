package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

const ns = metav1.NamespaceDefault

// world is a cluster under test, with a record of what happened in it.
type world struct {
	*testing.T
	*Cluster
	writes     []kube.Write
	refusals   []kube.Refusal
	unmodelled []string
	// seen is how many writes events has reported.
	seen int
}

func (w *world) Wrote(write kube.Write)    { w.writes = append(w.writes, write) }
func (w *world) Refused(r kube.Refusal)    { w.refusals = append(w.refusals, r) }
func (w *world) Unmodelled(_, what string) { w.unmodelled = append(w.unmodelled, what) }

// simulate runs a test on a new cluster. Refusals and unmodelled features fail
// it, unless the test takes them off the record.
func simulate(t *testing.T, o Options, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t}
		o.Observer = w
		var err error
		w.Cluster, err = New(o)
		w.must(err)
		test(w)
		for _, r := range w.refusals {
			t.Errorf("%s was refused: %s", r.Actor, r.Status.Message)
		}
		w.equal("unmodelled", w.unmodelled, "[]")
	})
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// equal compares a value as fmt prints it.
func (w *world) equal(what string, got any, want string) {
	w.Helper()
	if text := fmt.Sprint(got); text != want {
		w.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

// advance lets the cluster work for a while.
func (w *world) advance(d time.Duration) {
	end := time.Now().Add(d)
	for {
		next, delayed := w.drain(w.Context())
		if !delayed || next.After(end) {
			time.Sleep(time.Until(end))
			return
		}
		time.Sleep(time.Until(next))
	}
}

// settle lets the cluster work until no actor has anything left to do.
func (w *world) settle() {
	w.Helper()
	w.advance(time.Hour)
	for _, a := range w.Actors() {
		if at, delayed := a.NextAt(); delayed {
			w.Fatalf("%s has work in %v, after an hour", a.Name(), time.Until(at))
		}
	}
}

// create takes YAML documents.
func (w *world) create(format string, args ...any) {
	w.Helper()
	for document := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n---\n") {
		decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode([]byte("# YAML\n"+document), nil, nil)
		w.must(err)
		o := decoded.(kube.Object)
		if namespaced, _ := w.API.Namespaced(kube.KeyOf(o).GroupKind); namespaced && o.GetNamespace() == "" {
			o.SetNamespace(ns)
		}
		_, err = w.API.Create(w.Context(), o)
		w.must(err)
	}
}

// createPod takes a pod's spec, without its braces. It has one container unless it says otherwise.
func (w *world) createPod(name, spec string) {
	w.Helper()
	if !strings.Contains(spec, "containers:") {
		spec = "containers: [{name: app, image: v1}], " + spec
	}
	w.create(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: web}}, spec: {%s}}`, name, spec)
}

func get[T kube.Object](w *world, kind typed.Kind[T], name string) T {
	w.Helper()
	o, ok := w.API.Get(w.key(kind.Key(ns, name))).(T)
	if !ok {
		w.Fatalf("there is no %s %s", kind.Kind, name)
	}
	return o
}

func edit[T kube.Object](w *world, kind typed.Kind[T], name string, change func(T)) {
	w.Helper()
	_, err := typed.Update(w.Context(), w.API, get(w, kind, name), change)
	w.must(err)
}

func remove[T kube.Object](w *world, kind typed.Kind[T], name string, policy metav1.DeletionPropagation) {
	w.Helper()
	w.must(w.API.Delete(w.Context(), w.key(kind.Key(ns, name)), metav1.DeleteOptions{PropagationPolicy: &policy}))
}

func names[T kube.Object](w *world, kind typed.Kind[T]) []string {
	var out []string
	for _, o := range kind.List(w.API, "") {
		out = append(out, o.GetName())
	}
	return out
}

func (w *world) key(key kube.Key) kube.Key {
	if namespaced, _ := w.API.Namespaced(key.GroupKind); !namespaced {
		key.Namespace = ""
	}
	return key
}

func (w *world) getPod(name string) *corev1.Pod { return get(w, typed.Pods, name) }

func (w *world) kill(pod string) { remove(w, typed.Pods, pod, metav1.DeletePropagationBackground) }

// pods describes each pod, and sorts the descriptions.
func (w *world) pods(describe func(*corev1.Pod) string) []string {
	var out []string
	for _, pod := range typed.Pods.List(w.API, "") {
		out = append(out, describe(pod))
	}
	slices.Sort(out)
	return out
}

func name(pod *corev1.Pod) string  { return pod.Name }
func image(pod *corev1.Pod) string { return pod.Spec.Containers[0].Image }
func node(pod *corev1.Pod) string  { return pod.Spec.NodeName }

// events lists the pods created (+), ready (!) and deleted (-) since its last call.
func (w *world) events(describe func(*corev1.Pod) string) string {
	var out []string
	for _, write := range w.writes[w.seen:] {
		switch before, after, _ := typed.Pods.Change(write); {
		case after == nil:
		case before == nil:
			out = append(out, "+"+describe(after))
		case before.DeletionTimestamp == nil && after.DeletionTimestamp != nil:
			out = append(out, "-"+describe(after))
		case !podstatus.Ready(before) && podstatus.Ready(after):
			out = append(out, "!"+describe(after))
		}
	}
	w.seen = len(w.writes)
	return strings.Join(out, " ")
}

// state sums up a pod and its first container, much as kubectl does.
func (w *world) state(name string) string {
	pod := w.getPod(name)
	state := string(pod.Status.Phase)
	if len(pod.Status.ContainerStatuses) > 0 {
		c := pod.Status.ContainerStatuses[0]
		if c.State.Waiting != nil {
			state += " " + c.State.Waiting.Reason
		}
		if c.RestartCount > 0 {
			state += fmt.Sprint(" restarts=", c.RestartCount)
		}
	}
	if podstatus.Ready(pod) {
		state += " ready"
	}
	return state
}

// workload returns a manifest named web, with extra fields for its spec.
func workload(kind, spec string) string {
	return `{apiVersion: apps/v1, kind: ` + kind + `, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: v1}]}}, ` + spec + `}}`
}

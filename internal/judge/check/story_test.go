package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/historytest"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// design says what pods an App comes to, which is all that twins need. Unless a test
// changes it, an App has the StatefulSets db, with spec.replicas pods of spec.image, and
// web, with one pod.
type design struct {
	// paired gives web as many pods as db, of the same image, and labels each pair as a group.
	paired bool
	// shape changes each pod.
	shape func(spec tree.Map, pod *corev1.Pod)
	// besides makes what the App has other than workloads, claims and pods.
	besides func(*story)
	// inTwin happens at the end of each fresh install.
	inTwin func(*story)
}

// story is a history of one App, called demo, in which a test plays the operator.
type story struct {
	*historytest.Builder
	design
	Config
	app *unstructured.Unstructured
}

func newApp(name string, spec tree.Map) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: tree.Map{
		"apiVersion": "example.com/v1", "kind": "App", "metadata": tree.Map{"namespace": "default", "name": name}, "spec": spec,
	}}
}

func newStory() *story {
	s := &story{Builder: historytest.New(), app: newApp("demo", tree.Map{"replicas": int64(3), "image": "db:1"})}
	s.Release("v1")
	return s
}

func (s *story) spec() tree.Map { return tree.As[tree.Map](s.app.Object, "spec") }

func (s *story) declare(d declare.Declaration) {
	d.Kind = "App"
	s.Declarations = append(s.Declarations, d)
}

// install has the user create the App, and the operator give it all its pods.
func (s *story) install() {
	s.Step("apply App/demo")
	s.create()
	s.Rest()
}

func (s *story) create() {
	s.Put(history.User, s.app)
	s.putWorkloads()
	if s.besides != nil {
		s.besides(s)
	}
	for i := range tree.As[int64](s.spec(), "replicas") {
		s.add(fmt.Sprint("db-", i))
		if s.paired || i == 0 {
			s.add(fmt.Sprint("web-", i))
		}
	}
}

// name is that of one of the App's objects. Those of demo have no prefix.
func (s *story) name(short string) string {
	return strings.TrimPrefix(s.app.GetName()+"-"+short, "demo-")
}

// putWorkloads hands spec.partition on to both.
func (s *story) putWorkloads() {
	for _, name := range []string{"db", "web"} {
		set := &appsv1.StatefulSet{ObjectMeta: historytest.Meta(s.name(name), historytest.Get(s.Builder, s.app))}
		set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(tree.As[int64](s.spec(), "partition")))}
		s.Put(s.Operator(), set)
	}
}

func (s *story) workload(name string) *appsv1.StatefulSet {
	return historytest.Get(s.Builder, &appsv1.StatefulSet{ObjectMeta: historytest.Meta(s.name(name))})
}

// edit has the user set a field of the spec.
func (s *story) edit(field string, value any) {
	s.Step("patch App/demo")
	s.spec()[field] = value
	s.Put(history.User, s.app)
}

// pod returns one as the App now asks for it. It cannot pull from a registry that does not exist.
func (s *story) pod(name string) *corev1.Pod {
	workload, ordinal, _ := strings.Cut(name, "-")
	image := "web:1"
	if workload == "db" || s.paired {
		image = tree.As[string](s.spec(), "image")
	}
	pod := historytest.Pod(historytest.Meta(s.name(name), s.workload(workload)), image)
	if s.paired {
		pod.Labels = map[string]string{"group": ordinal}
	}
	if s.shape != nil {
		s.shape(s.spec(), pod)
	}
	if strings.Contains(pod.Spec.Containers[0].Image, ".invalid/") {
		historytest.Waiting(pod, "ErrImagePull")
	}
	return pod
}

// add has the operator create a pod, with any changes, and the pod then start.
func (s *story) add(name string, changes ...func(*corev1.Pod)) {
	pod := s.pod(name)
	for _, change := range changes {
		change(pod)
	}
	for _, key := range effective.ClaimKeys(pod) {
		if historytest.Get(s.Builder, claimNamed(key.Name)) == nil {
			s.putClaim(key.Name)
		}
	}
	pending := pod.DeepCopy()
	pending.Status = corev1.PodStatus{}
	s.Put(s.Operator(), pending)
	s.PutStatus(historytest.Kubernetes, pod)
}

func podNamed(name string) *corev1.Pod { return &corev1.Pod{ObjectMeta: historytest.Meta(name)} }

// drop has the operator delete a pod.
func (s *story) drop(name string) { s.Delete(s.Operator(), podNamed(s.name(name))) }

func (s *story) replace(name string, changes ...func(*corev1.Pod)) {
	s.drop(name)
	s.add(name, changes...)
}

// kill has the user delete a pod.
func (s *story) kill(name string) {
	s.Step("kill " + name)
	s.Delete(history.User, podNamed(name))
}

// fail has a pod go unready by itself.
func (s *story) fail(name string) {
	pod := historytest.Get(s.Builder, podNamed(name))
	historytest.Unready(pod)
	s.PutStatus(historytest.Kubernetes, pod)
}

// putConfig has the user write the ConfigMap that mountsConfig uses.
func (s *story) putConfig(text string) {
	s.Step("apply ConfigMap/settings")
	s.Put(history.User, &corev1.ConfigMap{ObjectMeta: historytest.Meta("settings"), Data: map[string]string{"level": text}})
}

// refuse has the API server turn down a pod of the operator's, again and again.
func (s *story) refuse(code int32, causes ...metav1.StatusCause) {
	for range 3 {
		s.Refuse(s.Operator(), podNamed("extra"), metav1.Status{Code: code, Details: &metav1.StatusDetails{Causes: causes}})
	}
}

// twin installs the inputs by the story's design.
func (s *story) twin(setting history.Setting, inputs *timeline.Inputs) (*twin.Twin, error) {
	fresh := &story{Builder: historytest.New(), design: s.design}
	fresh.Release(setting.Release)
	for _, o := range inputs.Objects() {
		if o.GetKind() == "App" {
			fresh.app = o
			fresh.create()
		} else {
			fresh.Put(history.User, typedConfigMap(o))
		}
	}
	fresh.Rest()
	if s.inTwin != nil && fresh.app != nil {
		s.inTwin(fresh)
	}
	return twin.New(fresh.History(), fresh.History())
}

func typedConfigMap(o *unstructured.Unstructured) kube.Object {
	data, _, _ := unstructured.NestedStringMap(o.Object, "data")
	return &corev1.ConfigMap{ObjectMeta: historytest.Meta(o.GetName()), Data: data}
}

func (s *story) judge() Report {
	s.Twins = s.twin
	return Judge(s.History(), s.Config)
}

func summaries(findings []finding.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, string(f.Check)+": "+f.Summary)
	}
	return all
}

// wantFinding fails unless a report has one finding, which says something.
func wantFinding(t *testing.T, r Report, text string) {
	t.Helper()
	if len(r.Findings) != 1 || !strings.Contains(summaries(r.Findings)[0], text) {
		t.Fatalf("want one finding with %q, got %q; excused by %q", text, summaries(r.Findings), r.Excused)
	}
}

func mentions(lines []string, text string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) })
}

// either returns the first for the case that is excused, and the second for its near miss.
func either[T any](miss bool, excused, nearMiss T) T {
	if miss {
		return nearMiss
	}
	return excused
}

// These are shapes.

func mountsConfig(_ tree.Map, pod *corev1.Pod) {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}
	pod.Spec.Volumes = []corev1.Volume{{Name: "settings", VolumeSource: corev1.VolumeSource{ConfigMap: source}}}
}

// copiesField puts a field of the spec in a variable.
func copiesField(field string) func(tree.Map, *corev1.Pod) {
	return func(spec tree.Map, pod *corev1.Pod) {
		pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "SETTING", Value: fmt.Sprint(spec[field])}}
	}
}

// dbLacksSecret has the database wait for a Secret that does not exist.
func dbLacksSecret(name string) func(tree.Map, *corev1.Pod) {
	return func(_ tree.Map, pod *corev1.Pod) {
		if strings.HasPrefix(pod.Name, "db") {
			pod.Spec.Volumes = []corev1.Volume{{Name: "key", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}}}
			historytest.Waiting(pod, "ContainerCreating")
		}
	}
}

func unschedulableFor(message string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { historytest.Unschedulable(pod, message) }
}

func invalidLabel(value string) metav1.StatusCause {
	return metav1.StatusCause{Type: metav1.CauseTypeFieldValueInvalid, Field: "metadata.labels", Message: fmt.Sprintf("Invalid value: %q: not a valid label", value)}
}

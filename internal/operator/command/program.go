// Package command stands in for an operator's pod. It runs a command with the
// arguments, environment and mounts that the operator's Deployment would give
// it, connected to a simulated cluster and to no other.
package command

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/operator/build"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// noDeployment names no Deployment: the command runs as it is written.
const noDeployment = "none"

// Program is an operator as a command, and the pod that it expects to be in.
type Program struct {
	build.Command
	// pod has the operator's container alone.
	pod      *corev1.Pod
	workload kube.Key
	// standsIn is set for a command that answers for pods.
	standsIn bool
	// jobs are those of the manifests. isTask is set for a container that is to end.
	jobs   []job
	isTask bool
	// shared is where its empty volumes are, if other containers have them too.
	shared string
	// certified has the Secrets that cert-manager would fill.
	certified sets.Set[string]
	// apiCertificate is the API server's, and serving the program's own.
	apiCertificate, serving pki.Serving
}

// NewProgram finds the operator's pod among its install manifests. deployment is
// NAME or NAME/CONTAINER, or empty for the one that is evidently the operator's.
func NewProgram(command build.Command, manifests []*unstructured.Unstructured, deployment string) (*Program, error) {
	p := &Program{Command: command, certified: sets.New[string](), pod: &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "operator", Namespace: metav1.NamespaceDefault},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{}}},
	}}
	var workloads []*unstructured.Unstructured
	for _, o := range manifests {
		switch kind := o.GroupVersionKind().GroupKind(); {
		case kind == typed.Deployments.GroupKind() || kind == typed.StatefulSets.GroupKind():
			workloads = append(workloads, o)
		case kind == typed.ServiceAccounts.GroupKind() && o.GetNamespace() != "":
			p.pod.Namespace = o.GetNamespace()
		case kind.String() == "Certificate.cert-manager.io":
			name, _, _ := unstructured.NestedString(o.Object, "spec", "secretName")
			p.certified.Insert(name)
		}
	}
	var err error
	if p.jobs, err = jobsIn(manifests); err != nil {
		return nil, err
	}
	noneToFind := deployment == "" && len(workloads) == 0
	if deployment == noDeployment || noneToFind {
		return p, nil
	}
	name, container, _ := strings.Cut(deployment, "/")
	workload, err := choose("Deployment", name, workloads, (*unstructured.Unstructured).GetName)
	if err != nil {
		return nil, err
	}
	if p.pod, err = podOf(workload, container); err != nil {
		return nil, err
	}
	p.workload = kube.KeyOf(workload)
	p.workload.Namespace = p.pod.Namespace
	return p, nil
}

// templateOf returns the first pod of a Deployment, a StatefulSet or a Job.
func templateOf(workload *unstructured.Unstructured) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	template, _, err := unstructured.NestedMap(workload.Object, "spec", "template")
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(template, pod)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", workload.GetKind(), workload.GetName(), err)
	}
	pod.Name, pod.Namespace = workload.GetName()+"-0", cmp.Or(workload.GetNamespace(), metav1.NamespaceDefault)
	return pod, nil
}

func podOf(workload *unstructured.Unstructured, container string) (*corev1.Pod, error) {
	pod, err := templateOf(workload)
	if err != nil {
		return nil, err
	}
	container = cmp.Or(container, pod.Annotations["kubectl.kubernetes.io/default-container"])
	chosen, err := choose("container", container, pod.Spec.Containers, func(c corev1.Container) string { return c.Name })
	pod.Spec.Containers = []corev1.Container{chosen}
	return pod, err
}

var (
	operatorName = regexp.MustCompile(`manager|operator|controller`)
	helperName   = regexp.MustCompile(`proxy|webhook|admission|exporter|reloader`)
)

// choose returns the item of a name, or with none the one that is the operator.
func choose[T any](what, name string, items []T, nameOf func(T) string) (chosen T, err error) {
	var names []string
	for _, item := range items {
		names = append(names, nameOf(item))
	}
	likely := slices.Clone(names)
	for _, unlikely := range []func(string) bool{helperName.MatchString, func(n string) bool { return !operatorName.MatchString(n) }} {
		if fewer := slices.DeleteFunc(slices.Clone(likely), unlikely); len(fewer) > 0 {
			likely = fewer
		}
	}
	switch {
	case name == "" && len(likely) != 1:
		return chosen, fmt.Errorf("it is not clear which %s is the operator's (%s); name it with --deployment NAME or NAME/CONTAINER",
			what, strings.Join(names, ", "))
	case name == "":
		name = likely[0]
	case !slices.Contains(names, name):
		return chosen, strict.Unknown(what, name, names)
	}
	return items[slices.Index(names, name)], nil
}

// Container names the pod and the container that the program stands in for.
func (p *Program) Container() string { return p.pod.Name + "/" + p.container().Name }

func (p *Program) container() *corev1.Container { return &p.pod.Spec.Containers[0] }

// containerArgs returns what the container gives its program, less what the
// command line gives already.
func (p *Program) containerArgs() []string {
	c := p.container()
	words := slices.Concat(c.Command, c.Args)
	switch {
	case len(c.Command) > 0 && shell.MatchString(c.Command[0]):
		return nil // They are a script.
	case len(c.Command) > 0 && interpreter.MatchString(c.Command[0]):
		words = c.Args
	case len(c.Command) > 0 || len(words) > 0 && strings.HasPrefix(words[0], "/"):
		words = words[1:]
	}
	for len(words) > 0 && !isFlag(words[0]) && slices.Contains(p.Args, words[0]) {
		words = words[1:]
	}
	return p.withoutGivenFlags(words)
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

// withoutGivenFlags leaves out the flags that the command line has, with their values.
func (p *Program) withoutGivenFlags(words []string) (args []string) {
	for i := 0; i < len(words); i++ {
		name, inline := flagName(words[i])
		overrides := func(arg string) bool {
			given, _ := flagName(arg)
			return isFlag(arg) && given == name
		}
		if !isFlag(words[i]) || !slices.ContainsFunc(p.Args, overrides) {
			args = append(args, words[i])
		} else if !inline && i+1 < len(words) && !isFlag(words[i+1]) {
			i++
		}
	}
	return args
}

var shell = regexp.MustCompile(`(^|/)(a|ba|da|z)?sh$`)

// An interpreter's own arguments say what to run, which the command does too.
var interpreter = regexp.MustCompile(`(^|/)(python[\d.]*|java|node|ruby|dotnet|tini|dumb-init)$`)

func flagName(word string) (name string, hasValue bool) {
	name, _, hasValue = strings.Cut(strings.TrimLeft(word, "-"), "=")
	return name, hasValue
}

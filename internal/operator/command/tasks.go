package command

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
)

// Task is a container of the operator's image that runs to its end when the release is
// installed: an init container, or one of a Job's. Some install the CRDs, or migrate objects.
type Task struct {
	*Program
	// Name is such as "the init container crds".
	Name string
}

// job is one in the install manifests.
type job struct {
	name string
	pod  *corev1.Pod
	// hooks is empty for one that is simply applied.
	hooks []manifest.Hook
}

// jobsIn returns them in the order in which Helm runs hooks.
func jobsIn(manifests []*unstructured.Unstructured) (jobs []job, err error) {
	manifests = slices.DeleteFunc(slices.Clone(manifests), func(o *unstructured.Unstructured) bool {
		return o.GetKind() != "Job" || o.GroupVersionKind().Group != batchv1.GroupName
	})
	weight := func(o *unstructured.Unstructured) int {
		number, _ := strconv.Atoi(o.GetAnnotations()["helm.sh/hook-weight"]) // Helm takes anything else for zero.
		return number
	}
	slices.SortStableFunc(manifests, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a.GetName(), b.GetName()))
	})
	for _, o := range manifests {
		pod, err := templateOf(o)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{o.GetName(), pod, manifest.HooksOf(o)})
	}
	return jobs, nil
}

// Tasks returns those that come before the operator starts, and those that come after. Only
// a program that is an image has any.
func (p *Program) Tasks(upgrade bool) (before, after []Task) {
	if !p.IsImage() {
		return nil, nil
	}
	pre, post := manifest.PreInstall, manifest.PostInstall
	if upgrade {
		pre, post = manifest.PreUpgrade, manifest.PostUpgrade
	}
	for _, j := range p.jobs {
		if slices.Contains(j.hooks, pre) {
			before = append(before, p.tasksOf(j)...)
		}
		// An ordinary Job runs beside the operator, and may be waiting for it.
		if slices.Contains(j.hooks, post) || len(j.hooks) == 0 {
			after = append(after, p.tasksOf(j)...)
		}
	}
	for _, c := range p.pod.Spec.InitContainers {
		if p.runs(c) {
			before = append(before, Task{p.asTask(p.pod, c), "the init container " + c.Name})
		}
	}
	return before, after
}

func (p *Program) tasksOf(j job) (tasks []Task) {
	if !p.runsJob(j) {
		return nil
	}
	for _, c := range slices.Concat(j.pod.Spec.InitContainers, j.pod.Spec.Containers) {
		if p.runs(c) {
			tasks = append(tasks, Task{Program: p.asTask(j.pod, c), Name: "the Job " + j.name})
		}
	}
	return tasks
}

// runs is false of a sidecar, which never ends.
func (p *Program) runs(c corev1.Container) bool {
	isSidecar := ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
	return c.Image == p.Image() && !isSidecar
}

func (p *Program) runsJob(j job) bool { return slices.ContainsFunc(j.pod.Spec.Containers, p.runs) }

// asTask keeps the user's variables, but not the arguments, which are for the operator.
func (p *Program) asTask(pod *corev1.Pod, c corev1.Container) *Program {
	task := *p
	task.isTask, task.Args = true, p.Args[:1]
	task.pod = pod.DeepCopy()
	task.pod.Spec.Containers = []corev1.Container{c}
	return &task
}

// LeftOut names the init containers and Jobs that are no tasks.
func (p *Program) LeftOut() (names []string) {
	for _, c := range p.pod.Spec.InitContainers {
		if !p.runs(c) {
			names = append(names, "the init container "+c.Name)
		}
	}
	for _, j := range p.jobs {
		if !p.runsJob(j) {
			names = append(names, "the Job "+j.name)
		}
	}
	return names
}

// Sharing returns the program with its empty volumes in a folder that outlasts its process.
// That is how an init container leaves files for the next.
func (p *Program) Sharing(folder string) *Program {
	sharing := *p
	sharing.shared = filepath.Join(folder, fmt.Sprint(p.pod.Namespace, "-", p.pod.Name))
	return &sharing
}

// TaskFailure is nil once a task's process has ended well. Otherwise it has the end of its log.
func (p *Process) TaskFailure() error {
	exit := p.Exit()
	if errors.Is(exit, sandbox.ErrSuccess) {
		return nil
	}
	if exit == nil {
		exit = errors.New("it does not end")
	}
	if tail := p.log.end(); len(tail) > 0 {
		return fmt.Errorf("%w\n  its log ends:\n    %s", exit, strings.Join(tail, "\n    "))
	}
	return exit
}

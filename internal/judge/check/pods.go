package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// group is the pods that restart together.
type group struct {
	root kube.Key
	name string
	// labeled is set if name is the value of the declared label.
	labeled bool
}

// groupName tells a pod's group from the others of its object. With nothing declared,
// a group is one workload's pods: an edit of a gateway is no reason to restart a database.
func groupName(d declare.Declaration, labels map[string]string, workload kube.Key) string {
	if name, labeled := labels[d.GroupLabel]; labeled {
		return name
	}
	// Atomic with no label says that all of the object's pods are of one revision.
	if d.Atomic && d.GroupLabel == "" {
		return ""
	}
	return workload.String()
}

func (j *judge) groupOf(pod *timeline.Life) group {
	d, labels := j.declaration(pod.Root), pod.At(timeline.Never).GetLabels()
	_, labeled := labels[d.GroupLabel]
	return group{pod.Root, groupName(d, labels, pod.Workload), labeled}
}

func (j *judge) findGroups() map[group][]*timeline.Life {
	groups := map[group][]*timeline.Life{}
	for _, pod := range j.Pods {
		g := j.groupOf(pod)
		groups[g] = append(groups[g], pod)
	}
	return groups
}

func allAvailable(pods []*timeline.Life, at int) bool {
	return !slices.ContainsFunc(pods, func(p *timeline.Life) bool { return !history.Available(p.Pod(at)) })
}

func podName(pod *timeline.Life) string { return pod.Key.Namespace + "/" + pod.Key.Name }

func podNames(pods []*timeline.Life) (names []string) {
	for _, pod := range pods {
		names = append(names, podName(pod))
	}
	return names
}

type viewKey struct {
	pod    *corev1.Pod
	config int
}

// view returns the effective pod at a moment, with the ConfigMap and Secret
// contents of another.
func (j *judge) view(pod *timeline.Life, at, config int) *effective.Pod {
	key := viewKey{pod.Pod(at), config}
	if j.views[key] == nil {
		j.views[key] = twin.View(j.Timeline, pod, at, config)
	}
	return j.views[key]
}

// builtAt returns when a pod was created or last restarted in place by a write,
// before a moment.
func (j *judge) builtAt(pod *timeline.Life, before int) int {
	for _, v := range slices.Backward(pod.Between(0, before-1)) {
		if j.WriteAt(v.At).Disrupts() {
			return v.At
		}
	}
	return pod.Created
}

// startedAt returns when a container of the pod last started, before a moment.
func startedAt(pod *timeline.Life, before int) (started int) {
	started, starts := pod.Created, int32(0)
	for _, v := range pod.Between(0, before) {
		now := int32(0)
		for _, c := range slices.Concat(pod.Pod(v.At).Status.InitContainerStatuses, pod.Pod(v.At).Status.ContainerStatuses) {
			now += c.RestartCount
			if c.State.Running != nil {
				now++
			}
		}
		if now > starts {
			started, starts = v.At, now
		}
	}
	return started
}

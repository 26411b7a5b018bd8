package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/effective"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// group is the pods that restart together.
type group struct {
	root kube.Key
	// name is the value of the declared label, if the pods have one.
	name    string
	labeled bool
}

func (j *judge) groupOf(pod *timeline.Life) group {
	g := group{root: pod.Root}
	if label := j.declaration(pod.Root).GroupLabel; label != "" {
		g.name, g.labeled = pod.At(timeline.Never).GetLabels()[label]
	}
	return g
}

func (j *judge) findGroups() map[group][]*timeline.Life {
	groups := map[group][]*timeline.Life{}
	for _, pod := range j.Pods {
		g := j.groupOf(pod)
		groups[g] = append(groups[g], pod)
	}
	return groups
}

// liveAt keeps the pods that were neither terminating nor finished.
func liveAt(pods []*timeline.Life, at int) []*timeline.Life {
	return slices.DeleteFunc(slices.Clone(pods), func(p *timeline.Life) bool {
		return !p.Live(at) || podstatus.Finished(p.Pod(at))
	})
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
		j.views[key] = effective.Of(key.pod, func(source kube.Key) kube.Object { return j.Object(source, config) })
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
		for _, c := range pod.Pod(v.At).Status.ContainerStatuses {
			if now += c.RestartCount; c.State.Running != nil {
				now++
			}
		}
		if now > starts {
			started, starts = v.At, now
		}
	}
	return started
}

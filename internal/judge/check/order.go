package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// overtaking is the disruption of a pod that is declared to restart last, ahead of that of another.
// It is a candidate for out-of-order.
type overtaking struct {
	disruption
	other disruption
}

// overtakings goes by a pod's labels as it is disrupted, so a primary that has handed over its
// role may go at any time.
func (j *judge) overtakings() (found []violation) {
	for _, root := range j.Roots() {
		declared := j.declaration(root).RestartLast
		if declared == "" {
			j.lacksDeclaration(OutOfOrder, root, "no restartLast is declared")
			continue
		}
		last, _ := labels.Parse(declared) // The declaration has been validated.
		if !slices.ContainsFunc(j.PodsUnder(root), func(pod *timeline.Life) bool {
			return slices.ContainsFunc(pod.Versions, func(v timeline.Version) bool { return matches(last, v.Object) })
		}) {
			j.notSet = appendNew(j.notSet, fmt.Sprintf("%s: no pod of %s matches %s", checkFor(OutOfOrder, root), root.Name, declared))
		}
		for _, d := range j.disruptions() {
			before := d.pod.Pod(d.at - 1)
			if d.pod.Root == root && matches(last, before) && history.Available(before) && j.comesBack(d) {
				found = append(found, j.overtaken(d, last)...)
			}
		}
	}
	return found
}

// comesBack tells a restart from a removal, which has no place in the order.
func (j *judge) comesBack(d disruption) bool { return !j.unwanted(d) && !j.workloadRenamed(d) }

func matches(selector labels.Selector, o kube.Object) bool {
	return selector.Matches(labels.Set(o.GetLabels()))
}

// overtaken looks for the pod's peers that were there, and were restarted after it.
func (j *judge) overtaken(d disruption, last labels.Selector) []violation {
	var waiting []string
	for _, later := range j.disruptions() {
		if later.at <= d.at || !j.spanOf(d.at).has(later.at) || later.pod.Root != d.pod.Root || j.builtAt(later.pod, later.at) > d.at {
			continue
		}
		peer := later.pod.Pod(d.at)
		hasRole := later.pod.Workload == d.pod.Workload || hasKeysOf(last, peer)
		if hasRole && !matches(last, peer) && j.comesBack(later) && !overtakingExcuses.excused(j, d.pod.Root, overtaking{d, later}) {
			waiting = appendNew(waiting, later.pod.Key.Name)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	f := j.violation(d.at, d.at, d.pod.Root, "a pod that is to restart last was restarted before others")
	f.Pods, f.cause = []string{podName(d.pod)}, fmt.Sprint(f.Step.Number, d.pod.Root.GroupKind)
	f.Notes = []string{fmt.Sprintf("%s had %s; still to be replaced: %s", d.pod.Key.Name, last, brief(waiting))}
	j.traceToOperator(&f, d)
	return []violation{f}
}

// hasKeysOf tells a replica, which has another role, from a proxy or a job, which has none.
func hasKeysOf(selector labels.Selector, pod *corev1.Pod) bool {
	requirements, _ := selector.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return !labels.Set(pod.Labels).Has(r.Key()) })
}

// laterCause is for a peer whose restart may belong to another rollout: since the first began,
// there was an edit, another release, or something broke.
func (j *judge) laterCause(o overtaking) bool {
	rest := j.LastRest(o.at)
	first := slices.IndexFunc(j.disruptions(), func(d disruption) bool { return d.at > rest && d.pod.Root == o.pod.Root })
	since := span{j.disruptions()[first].at, o.other.at}
	return len(j.editsIn(since)) > 0 || j.SettingAt(since.from) != j.SettingAt(since.to) || j.brokePodsOf(o.pod.Root, span{rest, since.to})
}

func (j *judge) withoutOrder() string {
	return unless(slices.ContainsFunc(j.Roots(), func(root kube.Key) bool { return j.declaration(root).RestartLast != "" }), "no restartLast is declared")
}

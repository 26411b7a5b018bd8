package check

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// cut is a Service that had ready endpoints and has none, though ready pods remain for it. It is a
// candidate for service-outage.
type cut struct {
	span
	service *timeline.Life
	root    kube.Key
	// served has the pods that were its endpoints.
	served []*timeline.Life
	// write is the operator's write to the Service that cut it, or 0 if it is only seen to have
	// no endpoints at the span's end.
	write int
}

// serviceOutages goes by selectors and pods, and so needs no controller to write endpoints.
func (j *judge) serviceOutages() (found []violation) {
	for _, s := range j.spans() {
		for _, service := range j.services(s.from) {
			for _, c := range j.cuts(service, s) {
				if !cutExcuses.excused(j, c.root, c) {
					found = append(found, j.outage(c))
					break
				}
			}
		}
	}
	return found
}

// endpoints returns the ready pods that a Service, which may be nil, leads to at a moment.
func (j *judge) endpoints(service *corev1.Service, at int) []*timeline.Life {
	return slices.DeleteFunc(timeline.Running(j.Pods, at), func(pod *timeline.Life) bool {
		return service == nil || !effective.Serves(service, pod.Pod(at))
	})
}

func (j *judge) cuts(service *timeline.Life, s span) (cuts []cut) {
	served := j.endpoints(j.serviceAt(service.Key, s.from), s.from)
	if len(served) == 0 {
		return nil
	}
	isCut := func(at int) bool {
		now := j.serviceAt(service.Key, at)
		// Without a selector, its endpoints are written by hand.
		return now != nil && len(now.Spec.Selector) > 0 && len(j.endpoints(now, at)) == 0
	}
	for _, life := range j.Named(service.Key) {
		for _, v := range life.Between(s.from, s.to) {
			if !s.has(v.At) || !history.IsOperator(v.Actor) || !isCut(v.At) {
				continue
			}
			// It may have been deleted and made again.
			before, _ := service.At(v.At - 1).(*corev1.Service)
			if left := j.endpoints(cmp.Or(j.serviceAt(service.Key, v.At-1), before), v.At); len(left) > 0 {
				cuts = append(cuts, cut{s, service, left[0].Root, left, v.At})
			}
		}
	}
	pods := j.Running(served[0].Root, s.to)
	remain := allAvailable(pods, s.to) && slices.ContainsFunc(pods, func(pod *timeline.Life) bool { return j.succeeds(pod, served[0], s) })
	if j.endsAtRest(s) && remain && isCut(s.to) {
		cuts = append(cuts, cut{s, service, served[0].Root, served, 0})
	}
	return cuts
}

// restoredAt returns when a Service has an endpoint again, or the end of the span.
func (j *judge) restoredAt(c cut) (at int, restored bool) {
	for at := cmp.Or(c.write, c.to); at < c.to; at++ {
		w, isWrite := j.History[at].Fact.(history.Write)
		if isWrite && (w.Key == c.service.Key || w.Key.Kind == "Pod") && len(j.endpoints(j.serviceAt(c.service.Key, at), at)) > 0 {
			return at, true
		}
	}
	return c.to, false
}

func (j *judge) outage(c cut) violation {
	at := cmp.Or(c.write, c.to)
	f := j.violation(at, at, c.root, "a Service was left with no endpoints, though its pods are ready")
	f.Pods, f.cause = podNames(c.served), fmt.Sprint(f.Step.Number, c.root.GroupKind)
	selector := labels.Set(j.serviceAt(c.service.Key, at).Spec.Selector)
	f.Notes = []string{fmt.Sprintf("the Service %s selects %s", c.service.Key.Name, selector)}
	if c.write != 0 {
		f.Diff = storedDiff(j.WriteAt(c.write))
	}
	if until, restored := j.restoredAt(c); restored {
		f.Notes = append(f.Notes, fmt.Sprintf("it has none for %s, until a pod that it selects is ready", (j.History[until].At-j.History[at].At).Round(time.Second)))
	}
	return f
}

// cutByUser is for a Service, or the labels of a pod, that the user wrote; and for an object
// that they deleted.
func (j *judge) cutByUser(c cut) bool {
	return j.deletedIn(c.root, c.span) || slices.ContainsFunc(j.History[c.from:c.to], func(e history.Event) bool {
		w, ok := e.Fact.(history.Write)
		if !ok || w.Actor != history.User {
			return false
		}
		relabels := w.Key.Kind == "Pod" && w.Before != nil && w.After != nil && !maps.Equal(w.Before.GetLabels(), w.After.GetLabels())
		return w.Key == c.service.Key || relabels && j.Of(w.After.GetUID()).Root == c.root
	})
}

// switchesOver is for a Service that the operator itself leads to a pod which was ready all along,
// by its next writes; or that it points at a pod which the user has just broken.
func (j *judge) switchesOver(c cut) bool {
	at, restored := j.restoredAt(c)
	if !restored {
		return false
	}
	wasReady := slices.ContainsFunc(j.endpoints(j.serviceAt(c.service.Key, at), at), func(pod *timeline.Life) bool {
		return pod.Live(c.write) && history.Available(pod.Pod(c.write))
	})
	return wasReady && history.IsOperator(j.WriteAt(at).Actor) || j.brokePodsOf(c.root, span{c.from, at}) && len(j.editsIn(c.span)) == 0
}

// unservedBy returns the edits that leave the Service with no endpoints in a fresh install too.
func (j *judge) unservedBy(c cut) []*timeline.Edit {
	return slices.DeleteFunc(slices.Clone(j.EditsUpTo(cmp.Or(c.write, c.to))), func(e *timeline.Edit) bool {
		if e.At < c.from && j.wholeAt(c.root, c.from) || onlyChanges(e, timeline.IsMark) {
			return true
		}
		before, after := j.twin(j.SettingAt(e.At), e.Before).Service(c.service.Key), j.twin(j.SettingAt(e.At), e.After).Service(c.service.Key)
		return before == nil || !before.Served || after != nil && after.Served
	})
}

// endpointsScaledAway is for a Service of some pods, such as the read replicas, that an edit removes.
func (j *judge) endpointsScaledAway(c cut) bool {
	return slices.ContainsFunc(j.unservedBy(c), func(e *timeline.Edit) bool {
		f := j.effect(e, j.SettingAt(e.At), c.root)
		return f.After.Len() < f.Before.Len() || slices.ContainsFunc(f.Pairs, func(p *twin.Pair) bool { return p.After == nil })
	})
}

var (
	labelsField   = regexp.MustCompile(`(?i)labels`)
	selectorField = regexp.MustCompile(`(?i)selector`)
)

// freshInstallUnserved is for an edit that may be meant to take the Service away, as a switch
// for maintenance would. To label pods is never meant to, unless the Service is the user's own.
func (j *judge) freshInstallUnserved(c cut) bool {
	return slices.ContainsFunc(j.unservedBy(c), func(e *timeline.Edit) bool {
		return c.service.IsInput() || !onlyChanges(e, func(c fieldpath.Change) bool {
			return labelsField.MatchString(c.Path) && !selectorField.MatchString(c.Path)
		})
	})
}

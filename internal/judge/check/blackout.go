package check

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// With no budget declared, unavailable holds an operator to its own PodDisruptionBudget, or else
// to the least that anyone expects: that it does not take down all pods of a replicated workload.

// blackout is a disruption that leaves fewer pods than that. It is a candidate for unavailable.
type blackout struct {
	disruption
	span
	// peers are the pods that stand in for one another, and budget is what says so, or nil.
	peers  []*timeline.Life
	budget *policyv1.PodDisruptionBudget
	// Of the wanted peers, left are available and least have to be.
	wanted, left, least int
}

func (j *judge) blackouts(root kube.Key) (found []violation) {
	for _, d := range j.withdrawals() {
		if d.pod.Root != root || j.LastRest(d.at) < 0 || !j.servesAt(d.pod, d.at-1) || d.pod.Leader != d.pod || d.pod.Workload.Kind == "Job" {
			continue
		}
		b := j.measure(d)
		if b.left >= b.least || j.unwanted(d) {
			continue
		}
		// That costs twins, and so is left until it matters.
		b.discount(j.unwantedSoFar(b))
		if b.left >= b.least || blackoutExcuses.excused(j, root, b) {
			continue
		}
		summary := fmt.Sprintf("a disruption left none of a workload's %d replicas available", b.wanted)
		if b.budget != nil {
			summary = fmt.Sprintf("a disruption left %d of %d pods available, and the operator's own disruption budget requires %d", b.left, b.wanted, b.least)
		}
		f := j.violation(d.at, d.at, root, summary)
		f.Pods, f.cause = []string{podName(d.pod)}, fmt.Sprint(f.Step.Number, root)
		if down := j.alreadyDown(b); len(down) > 0 {
			f.Notes = []string{"already down: " + brief(down)}
		}
		j.traceToOperator(&f, j.outcome(d))
		found = append(found, f)
	}
	return found
}

// servesAt is false from a restart in place until the pod's containers have started again.
func (j *judge) servesAt(pod *timeline.Life, at int) bool {
	if !pod.Live(at) || !serves(pod.Pod(at)) {
		return false
	}
	built := j.builtAt(pod, at+1)
	return built == pod.Created || startedAt(pod, at) > built
}

func (j *judge) measure(d disruption) blackout {
	b := blackout{disruption: d, span: j.spanOf(d.at)}
	b.budget = j.ownBudget(d, b.from)
	before, after := 0, 0
	for _, pod := range j.PodsUnder(d.pod.Root) {
		if pod.Gone <= b.from || pod.Created > b.to || !j.isPeer(pod, b) {
			continue
		}
		b.peers = append(b.peers, pod)
		if j.servesAt(pod, b.from) {
			before++
		}
		if pod != d.pod && j.servesAt(pod, d.at) {
			b.left++
		}
		// A run that ends before its next rest does not show how many were to stay.
		if pod.Live(b.to) || !j.endsAtRest(b.span) {
			after++
		}
	}
	b.wanted = min(before, after)
	b.discount(0)
	return b
}

// isPeer takes all of an object's pods for one workload's unless they are under a built-in one.
// What a custom kind makes together may well be meant to restart together.
func (j *judge) isPeer(pod *timeline.Life, b blackout) bool {
	switch {
	case b.budget != nil:
		return selects(b.budget, pod.At(b.at))
	case pod.Leader != pod || pod.Workload.Kind == "Job":
		return false
	case b.pod.Workload.Group != appsv1.GroupName || j.declaration(b.pod.Root).GroupLabel != "":
		return true
	}
	return j.succeeds(pod, b.pod, b.span)
}

// discount takes some pods out of those that are wanted. One pod may always go: a budget that
// allows none is against evictions, and no promise never to roll.
func (b *blackout) discount(unwanted int) {
	b.wanted -= unwanted
	b.least = 1
	if b.budget != nil && b.budget.Spec.MinAvailable != nil {
		b.least, _ = intstr.GetScaledValueFromIntOrPercent(b.budget.Spec.MinAvailable, b.wanted, false)
	} else if b.budget != nil {
		most, _ := intstr.GetScaledValueFromIntOrPercent(b.budget.Spec.MaxUnavailable, b.wanted, true)
		b.least = b.wanted - most
	}
	b.least = min(b.least, b.wanted-1)
}

// unwantedSoFar counts the peers that were scaled away since the rest, beyond those that are
// still missing at the next.
func (j *judge) unwantedSoFar(b blackout) int {
	stay := 0
	for _, pod := range b.peers {
		if j.servesAt(pod, b.from) && (pod.Doomed > b.at || !j.unwanted(disruption{pod.Doomed, pod})) {
			stay++
		}
	}
	return max(b.wanted-stay, 0)
}

func (j *judge) alreadyDown(b blackout) (names []string) {
	for _, pod := range b.peers {
		if pod != b.pod && j.servesAt(pod, b.from) && !j.servesAt(pod, b.at) {
			names = append(names, pod.Key.Name)
		}
	}
	return names
}

// ownBudget returns the operator's budget for a pod, if the same has stood since the last rest.
func (j *judge) ownBudget(d disruption, rest int) *policyv1.PodDisruptionBudget {
	for _, life := range j.Lives {
		budget, ok := life.At(d.at).(*policyv1.PodDisruptionBudget)
		if !ok || !life.Live(rest) || !life.Live(d.at) || !history.IsOperator(life.Creator) || !selects(budget, d.pod.At(d.at)) {
			continue
		}
		unchanged := budget.Generation == life.At(rest).GetGeneration() && budget.Generation == life.At(j.spanOf(d.at).to).GetGeneration()
		if unchanged && (budget.Spec.MinAvailable != nil || budget.Spec.MaxUnavailable != nil) {
			return budget
		}
	}
	return nil
}

func selects(budget *policyv1.PodDisruptionBudget, pod kube.Object) bool {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	return err == nil && budget.Namespace == pod.GetNamespace() && matches(selector, pod)
}

var unavailableField = regexp.MustCompile(`(?i)\.maxUnavailable\w*$`)

// strategyAllows is for a built-in workload that keeps to its own strategy, and for an object
// that asks for Recreate or allows that many pods to be down.
func (j *judge) strategyAllows(b blackout) bool {
	down := float64(b.wanted - b.left)
	allows := func(most declare.Value, o kube.Object) bool {
		n, set := most.Number(o, b.wanted)
		return set && math.Ceil(n) >= down
	}
	workload := j.Find(b.pod.Workload, b.at)
	// One that was made anew may have adopted the pod. If it has not, the pod goes with the old one.
	ownsIt := workload != nil && workload.Live(b.at) && slices.Contains(j.Owners(b.pod, b.at-1), workload)
	if ownsIt && !history.IsOperator(j.WriteAt(b.at).Actor) {
		deployment, _ := workload.At(b.at).(*appsv1.Deployment)
		recreates := deployment != nil && deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
		alone := !slices.ContainsFunc(b.peers, func(pod *timeline.Life) bool {
			return pod.Workload != b.pod.Workload && j.servesAt(pod, b.from) && !j.servesAt(pod, b.at)
		})
		if alone && (recreates || allows(declare.For(workload.Key.GroupKind, nil).MaxUnavailable, workload.At(b.at))) {
			return true
		}
	}
	root := j.Find(b.pod.Root, b.at)
	return root != nil && slices.ContainsFunc(root.Between(b.from, b.at), func(v timeline.Version) bool {
		for path, text := range stored(v.Object) {
			if strings.EqualFold(text, "Recreate") || unavailableField.MatchString(path) && allows(declare.Value(text), v.Object) {
				return true
			}
		}
		return false
	})
}

// oneGroup is for the only group that an object is declared to have.
func (j *judge) oneGroup(b blackout) bool {
	d := j.declaration(b.pod.Root)
	return (d.Atomic || d.GroupLabel != "") && !slices.ContainsFunc(b.peers, func(pod *timeline.Life) bool {
		return j.groupOf(pod) != j.groupOf(b.pod) && j.servesAt(pod, b.from) && j.hasGroupAt(j.groupOf(pod), b.to)
	})
}

func (j *judge) hasGroupAt(g group, at int) bool { return len(timeline.Running(j.groups()[g], at)) > 0 }

// workloadRenamed is for a workload that gives way to one with a name that the user has just
// written, as when a rack is renamed. They have asked for the old one to go.
func (j *judge) workloadRenamed(d disruption) bool {
	s := j.spanOf(d.at)
	if j.hasPodsAt(d.pod.Root, d.pod.Workload, s.to) && j.endsAtRest(s) {
		return false
	}
	edits := j.editsIn(span{s.from, d.at})
	return slices.ContainsFunc(j.Lives, func(other *timeline.Life) bool {
		isNewSibling := other.Root == d.pod.Root && other.Key.GroupKind == d.pod.Workload.GroupKind && s.has(other.Created)
		return isNewSibling && renames(edits, d.pod.Workload.Name, other.Key.Name)
	})
}

func (j *judge) givesWay(b blackout) bool { return j.workloadRenamed(b.disruption) }

func (j *judge) partlyBroken(b blackout) bool { return j.brokePodsOf(b.pod.Root, span{b.from, b.at}) }

var replicasField = regexp.MustCompile(`(?i)\.(\w*replicas|replicaCount|instances)$`)

// mayBeGang is for pods whose number is not a count of replicas in their object.
func (j *judge) mayBeGang(b blackout) bool {
	root := j.Object(b.pod.Root, b.from)
	if b.budget != nil || j.declaration(b.pod.Root).GroupLabel != "" {
		return false
	}
	if root == nil {
		return true
	}
	pods := len(slices.DeleteFunc(slices.Clone(b.peers), func(pod *timeline.Life) bool { return !pod.Live(b.from) }))
	count, _, known := j.asked(root, b.from)
	if b.pod.Workload.Group != appsv1.GroupName {
		return !known || count < 2
	}
	for path, text := range stored(root) {
		if replicasField.MatchString(path) && text == strconv.Itoa(pods) {
			return false
		}
	}
	// With no count anywhere, a Deployment's pods are still replicas of one another.
	return count != pods && b.pod.Workload.Kind == "StatefulSet"
}

package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Leg is the time under one release, and the verdict on each object in it.
type Leg struct {
	// From is the release before, and is empty for the first.
	From, To string
	Objects  []Verdict
}

// Verdict is what is known of one top-level object under one release.
type Verdict struct {
	Root kube.Key
	// Pods counts those that it had as the leg began, and Restarted those of them that
	// were restarted during the leg with no cause.
	Pods, Restarted int
	// Proof shows the release at work on it. It is empty if Kubernetes itself looks
	// after the pods, or if the object was not tested.
	Proof evidence.Proof
	// NotTested is why no restart proves nothing, and Remedy what to do about it.
	NotTested, Remedy string
	// Dispensable is set if it was not tested, but is a copy or a variant of rollcheck's own
	// making that has no node or never ran. The user can do nothing about that, so it does not
	// keep the run from passing.
	Dispensable bool
}

// weighEvidence gives a verdict on each object under each release that ran until the
// cluster was quiet, and doubts the run for those that were not tested.
func (j *judge) weighEvidence() (legs []Leg) {
	if j.Sampling {
		return nil
	}
	for _, leg := range j.legs {
		// Before the first release there is no operator to test.
		if leg.Release == "" && len(j.legs) > 1 {
			continue
		}
		quiet := j.quietMoments(leg)
		if len(quiet) == 0 {
			continue
		}
		t := trial{judge: j, Leg: leg, quiet: quiet}
		t.probed = sync.OnceValue(t.findProbed)
		if verdicts := t.verdicts(); len(verdicts) > 0 {
			legs = append(legs, Leg{From: leg.Previous, To: leg.Release, Objects: verdicts})
		}
	}
	j.doubtUntested(legs)
	return legs
}

// doubtUntested says once why an object was not tested, for however many releases that holds.
func (j *judge) doubtUntested(legs []Leg) {
	type gap struct {
		root        kube.Key
		why, remedy string
	}
	var gaps []gap
	releases := map[gap][]string{}
	for _, leg := range legs {
		for _, v := range leg.Objects {
			g := gap{v.Root, v.NotTested, v.Remedy}
			if g.why == "" || v.Dispensable {
				continue
			}
			if i := slices.IndexFunc(gaps, func(o gap) bool { return o.root == g.root && sameReason(o.why, g.why) }); i >= 0 {
				g = gaps[i]
			} else {
				gaps = append(gaps, g)
			}
			releases[g] = appendNew(releases[g], leg.To)
		}
	}
	for _, g := range gaps {
		// A copy or a variant that lacks what its sample does has nothing to add.
		repeats := j.IsInvented(g.root) && slices.ContainsFunc(gaps, func(sample gap) bool {
			return sameReason(sample.why, g.why) && sample.root.GroupKind == g.root.GroupKind && !j.IsInvented(sample.root)
		})
		if !repeats {
			j.doubtObject(g.root, strings.Join(releases[g], " or "), g.why, g.remedy)
		}
	}
}

// sameReason tells whether two reasons differ at most in the particulars of a line that they
// quote from the operator's log, such as its time.
func sameReason(a, b string) bool {
	aReason, aLine, _ := strings.Cut(a, lastLogged)
	bReason, bLine, _ := strings.Cut(b, lastLogged)
	return aReason == bReason && finding.General(aLine) == finding.General(bLine)
}

func (j *judge) doubtObject(root kube.Key, release, why, remedy string) {
	j.doubt("%s was not tested%s: %s\n  to test it: %s", Describe(root), under(release), why, remedy)
}

// Describe names a top-level object, or the pods of a namespace that have none.
func Describe(root kube.Key) string {
	if root.Kind == "" {
		return "pods without an owner in " + root.Namespace
	}
	return root.String()
}

func under(release string) string {
	if release == "" {
		return ""
	}
	return " under " + release
}

// quietMoments returns the ends of the waits in a leg at which there were pods, and
// writes had stopped.
func (j *judge) quietMoments(leg evidence.Leg) (moments []int) {
	for at := leg.From; at < leg.To; at++ {
		if settled, ok := j.History[at].Fact.(history.Settled); ok && settled.Quiet && len(j.Pods) > 0 && j.Pods[0].Created < at {
			moments = append(moments, at)
		}
	}
	return moments
}

// trial weighs the evidence of one leg.
type trial struct {
	*judge
	evidence.Leg
	quiet []int
	// probed returns a judge of a history that ends with this leg and its probing, or nil.
	probed func() *judge
}

// began is the moment from which pods are counted. The first release has none to
// restart until it has made them, or until the stored ones are loaded.
func (t trial) began() int {
	if t.Previous == "" {
		return t.quiet[0]
	}
	return t.From
}

func (t trial) verdicts() (verdicts []Verdict) {
	for _, root := range t.Roots() {
		moments := t.momentsWanted(root)
		if len(moments) == 0 {
			continue
		}
		v := Verdict{Root: root}
		pods := t.Running(root, t.began())
		v.Pods = len(pods)
		for _, pod := range pods {
			if slices.ContainsFunc(t.restarts, func(f violation) bool { return f.pod == pod && f.At > t.began() && f.At < t.To }) {
				v.Restarted++
			}
		}
		t.weigh(&v, moments)
		if silence := t.awaitedAnswers(v); len(silence) > 0 {
			v.Proof = ""
			v.NotTested, v.Remedy = t.explainCalls(silence)
		} else if replies := t.inadequateReplies(root, t.quiet[len(t.quiet)-1]); len(replies) > 0 && v.NotTested == "" {
			v.Proof, v.Dispensable = "", t.IsInvented(root)
			v.NotTested, v.Remedy = t.explainReplies(replies)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// momentsWanted returns the moments at which the object may show that it ran. An upgrade
// is about the pods that are running when it comes. Any other scenario may break them
// on purpose, so it is enough that they ran at some point.
func (t trial) momentsWanted(root kube.Key) []int {
	moments := []int{t.began()}
	if !t.Upgrade {
		moments = append(moments, t.quiet...)
	}
	return slices.DeleteFunc(moments, func(at int) bool {
		if len(t.Running(root, at)) > 0 {
			return root.Kind != "" && t.Object(root, at) == nil
		}
		// Stored pods that have finished are the whole truth: none can be restarted.
		o := t.Object(root, at)
		if o == nil || t.Restored || t.declaration(root).Suspended.True(o) {
			return true
		}
		asked, _, known := t.asked(o, at)
		return known && asked == 0
	})
}

func (t trial) weigh(v *Verdict, moments []int) {
	if !slices.ContainsFunc(moments, func(at int) bool { return t.lacking(v.Root, at) == "" }) {
		last := moments[len(moments)-1]
		v.NotTested, v.Remedy = t.lacking(v.Root, last)+t.lastWords(v.Root, last), t.remedyFor(v.Root, last)
		v.Dispensable = t.dispensable(v.Root, last)
		return
	}
	if t.Release == "" || !evidence.Needed(t.Timeline, v.Root) {
		return
	}
	if complaint := t.leftFailing(v.Root); complaint != "" {
		v.NotTested = "the release was left failing on it; it " + lastLogged + complaint
		v.Remedy = "give it what it lacks, or turn off what fails"
		return
	}
	if t.Previous != "" && slices.ContainsFunc(t.habits, func(f violation) bool { return t.masks(f, v.Root) }) {
		v.NotTested = "the old release restarts these pods whenever it is restarted itself, which hides what the upgrade does"
		v.Remedy = "mend that first; rollcheck fuzz shows it as a finding"
		return
	}
	v.Proof, v.NotTested = t.proofIn(t.judge, t.Leg, v.Root)
	if v.Proof != "" {
		return
	}
	if probed := t.probed(); probed != nil {
		v.Proof, v.NotTested = t.proofIn(probed, probed.legs[len(probed.legs)-1], v.Root)
	}
	if v.Proof == "" {
		v.NotTested += t.lastWords(v.Root, t.To)
		v.Remedy = "see with --log whether it watches this object; if it is only slow, raise --quiet-period"
	}
}

// dispensable tells whether an object is invented, and either the first release never brought
// it up, or each of its pods is ready or has no node.
func (j *judge) dispensable(root kube.Key, at int) bool {
	if !j.IsInvented(root) {
		return false
	}
	made := j.Find(root, at).Created
	if rests := j.restsIn(made, j.legAt(made).To); len(rests) > 0 && !j.inherits(j.legAt(made)) && j.lacking(root, rests[0]) != "" {
		return true
	}
	pods := j.Running(root, at)
	return !allAvailable(pods, at) && !slices.ContainsFunc(pods, func(pod *timeline.Life) bool {
		_, unplaced := podstatus.Unschedulable(pod.Pod(at))
		return !unplaced && !history.Available(pod.Pod(at))
	})
}

// leftFailing returns what the release kept complaining of. A scenario may get an object
// into trouble and out again, but nothing in an upgrade should.
func (t trial) leftFailing(root kube.Key) string {
	for _, quiet := range slices.Backward(t.quiet) {
		if complaint := t.failing(root, t.Leg, quiet); complaint != "" || !t.Upgrade {
			return complaint
		}
	}
	return ""
}

// masks tells whether a habit of the old release restarted an object's pods at this
// leg's switch.
func (t trial) masks(habit violation, root kube.Key) bool {
	atThisSwitch := t.followsSwitch(habit) && !habit.timed && t.legAt(habit.At) == t.Leg
	return habit.Check == SpuriousRollout && habit.root() == root && atThisSwitch
}

// proofIn returns the first proof in a leg that holds up, or else why there is none. An
// edit must have given the object as many pods as a fresh install has.
func (t trial) proofIn(j *judge, leg evidence.Leg, root kube.Key) (proof evidence.Proof, whyNot string) {
	whyNot = "the release did not act on it: it neither scaled it nor replaced a deleted part of it"
	for _, act := range evidence.Acts(j.Timeline, leg, root) {
		rests := j.restsIn(act.At, leg.To)
		if act.Proof != evidence.Edited || t.Restored || len(rests) == 0 {
			return act.Proof, ""
		}
		if j.scaledInProportion(root, max(j.LastRest(act.At), 0), rests[0]) {
			return act.Proof, ""
		}
		got, want := len(j.Running(root, rests[0])), unfinished(j.twinAt(rests[0]).Under(root))
		if got >= want {
			return act.Proof, ""
		}
		whyNot = fmt.Sprintf("after an edit it had %d pods, where a fresh install has %d", got, want)
	}
	return "", whyNot
}

// findProbed uses the run's own probing for its last leg. An earlier leg cannot be
// probed without spoiling the later ones, so it is performed again.
func (t trial) findProbed() *judge {
	if t.To == len(t.History) {
		return judgeOf(t.withProbing, t.Config)
	}
	if t.Probe == nil {
		return nil
	}
	h, err := t.Probe(t.StepAt(t.To).Number - 1)
	if err != nil {
		return nil
	}
	probed := judgeOf(h, t.Config)
	if probed.legs[len(probed.legs)-1].Release != t.Release {
		return nil
	}
	return probed
}

// asked returns how many replicas an object asks for, and by which field.
func (j *judge) asked(o kube.Object, at int) (n int, field string, known bool) {
	declared := j.declaration(kube.KeyOf(o)).Replicas
	if n, set := declared.Number(o, 0); set {
		return int(n), string(declared), true
	}
	count, known := j.counter(o, at).Main(fieldpath.Content(o), nil)
	return int(count.N), count.Path.String(), known
}

// lacking says how an object falls short of having the pods that it asks for, running
// and ready. It is empty if it does not.
func (j *judge) lacking(root kube.Key, at int) string {
	pods := j.Running(root, at)
	for _, pod := range pods {
		if !history.Available(pod.Pod(at)) {
			return fmt.Sprintf("its pod %s is not ready (%s)", pod.Key.Name, whyUnready(pod.Pod(at)))
		}
	}
	finished := j.finished(root, at)
	if finished > 0 && !j.Upgrade {
		return ""
	}
	if len(pods) == 0 && finished > 0 {
		return "its pods have all finished, so there is none to restart"
	}
	if len(pods) == 0 {
		return "it has no pods"
	}
	if o := j.Object(root, at); o != nil {
		if asked, field, _ := j.asked(o, at); len(pods)+finished < asked {
			return fmt.Sprintf("it has %d of the %d pods that %s asks for", len(pods), asked, field)
		}
	}
	return ""
}

// finished counts an object's pods that have run to their end.
func (j *judge) finished(root kube.Key, at int) (n int) {
	for _, pod := range j.PodsUnder(root) {
		if pod.Live(at) {
			n++
		}
	}
	return n - len(j.Running(root, at))
}

func (j *judge) remedyFor(root kube.Key, at int) string {
	pods := j.Running(root, at)
	switch {
	case !allAvailable(pods, at):
		return "give the pod what it waits for, or use an object that does not need it"
	case len(pods) == 0 && j.finished(root, at) > 0:
		return "check it in a run of its own, where Jobs keep running, or leave it out"
	case len(pods) == 0:
		return "give the operator what it needs for this object, or leave the object out"
	}
	return "see with --log what the operator waits for. If that field does not count pods, declare replicas"
}

func everRan(pod *timeline.Life) bool {
	return slices.ContainsFunc(pod.Versions, func(v timeline.Version) bool { return isUp(pod.Pod(v.At)) })
}

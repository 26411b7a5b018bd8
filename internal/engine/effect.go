package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// Effect is what one switch would do to the cluster that stored state is of. It leaves out
// the objects that the upgrade's own steps made.
type Effect struct {
	// From is empty for the release that takes over the stored state.
	From string `json:"from"`
	To   string `json:"to"`
	// Pods and Objects count all that there are, and the others count some of those.
	Pods             int `json:"pods"`
	RestartedPods    int `json:"restartedPods"`
	Objects          int `json:"objects"`
	RestartedObjects int `json:"restartedObjects"`
	UntestedObjects  int `json:"untestedObjects"`
	// Causes come with the most pods first.
	Causes []Cause `json:"causes,omitempty"`
}

// Cause has the restarts that follow one step, and in which the same fields differ.
type Cause struct {
	Why  string `json:"why"`
	When string `json:"when"`
	// Diff is that of the first pod.
	Diff    []finding.Change `json:"diff,omitempty"`
	Pods    int              `json:"pods"`
	Objects []Restart        `json:"objects"`
}

// Restart names the pods of one object that restart, Of so many.
type Restart struct {
	Object string   `json:"object"`
	Pods   []string `json:"pods"`
	Of     int      `json:"of"`
}

func (r *Result) effects() (effects []Effect) {
	invented := sets.New[string]()
	for _, e := range r.History {
		if fact, ok := e.Fact.(history.Invented); ok {
			invented.Insert(fact.Key.String())
		}
	}
	for _, s := range r.Switches {
		effect := Effect{From: s.From, To: s.To}
		podsOf := map[string]int{}
		for _, t := range s.Objects {
			if !invented.Has(t.Object) {
				podsOf[t.Object] = t.Pods
				effect.count(t)
			}
		}
		effect.Causes = slices.Concat(causes(r.Findings, s, podsOf, ""), causes(r.Accepted, s, podsOf, " (accepted)"), causes(r.Waived, s, podsOf, " (waived)"))
		slices.SortStableFunc(effect.Causes, func(a, b Cause) int { return cmp.Compare(b.Pods, a.Pods) })
		effects = append(effects, effect)
	}
	return effects
}

func (e *Effect) count(t Tally) {
	e.Objects++
	e.Pods += t.Pods
	e.RestartedPods += t.Restarted
	if t.Restarted > 0 {
		e.RestartedObjects++
	} else if t.NotTested {
		e.UntestedObjects++
	}
}

// stalledRollouts tells of the objects whose rollouts stopped at a pod that cannot start in
// the simulation. In the real cluster it may well start, and the rollout go on.
func (r *Result) stalledRollouts() (notes []string) {
	partly := sets.New[string]()
	for _, s := range r.Switches {
		for _, t := range s.Objects {
			if 0 < t.Restarted && t.Restarted < t.Pods {
				partly.Insert(t.Object)
			}
		}
	}
	if len(partly) == 0 {
		return nil
	}
	line, end := timeline.New(r.History), len(r.History)-1
	for _, pod := range timeline.Running(line.Pods, end) {
		object := check.Describe(pod.Root)
		if partly.Has(object) && !history.Available(pod.Pod(end)) {
			partly.Delete(object)
			notes = append(notes, fmt.Sprintf("the rollout of %s stopped at %s, which is not ready here; more of its pods may restart than are counted", object, pod.Key.Name))
		}
	}
	return notes
}

// causes groups the restarts at a switch, of the objects whose pods are counted in podsOf.
func causes(findings []finding.Finding, at Switch, podsOf map[string]int, remark string) (all []Cause) {
	indexOf := map[string]int{}
	for _, whole := range findings {
		for _, f := range whole.Split() {
			if !isRestart(f) || f.From != at.From || f.To != at.To {
				continue
			}
			object := objectOf(f)
			if _, stored := podsOf[object]; !stored {
				continue
			}
			key := causeOf(f)
			if _, known := indexOf[key]; !known {
				indexOf[key] = len(all)
				all = append(all, Cause{Why: why(f) + remark, When: when(f), Diff: f.Diff})
			}
			all[indexOf[key]].add(Restart{Object: object, Pods: f.Pods, Of: podsOf[object]})
		}
	}
	return all
}

func isRestart(f finding.Finding) bool { return f.Check == check.SpuriousRollout && len(f.Pods) > 0 }

// objectOf names the top-level object of one pod's restart, as a Tally does.
func objectOf(f finding.Finding) string {
	if len(f.Objects) > 0 {
		return f.Objects[0]
	}
	namespace, _, _ := strings.Cut(f.Pods[0], "/")
	return check.Describe(kube.Key{Namespace: namespace})
}

// causeOf is equal for restarts that have one cause. A path may have the object's name in
// it, as that of its own ConfigMap does.
func causeOf(f finding.Finding) string {
	object := objectOf(f)
	name := object[strings.LastIndexAny(object, " /")+1:]
	key := fmt.Sprint(f.Step.Number, f.Summary)
	for _, c := range f.Diff {
		key += " " + strings.ReplaceAll(c.Path, "["+name+"-", "[-")
	}
	return key
}

// why is the part of a summary that tells one restart from another.
func why(f finding.Finding) string {
	return strings.TrimSpace(f.Summary[strings.LastIndex(f.Summary, ";")+1:])
}

func when(f finding.Finding) string {
	if f.Delay == "" {
		return fmt.Sprintf("after %q", f.Step.Text)
	}
	return fmt.Sprintf("%s after %q", f.Delay, f.Step.Text)
}

// add keeps the objects in order of name.
func (c *Cause) add(more Restart) {
	i, known := slices.BinarySearchFunc(c.Objects, more, func(a, b Restart) int { return cmp.Compare(a.Object, b.Object) })
	if !known {
		c.Objects = slices.Insert(c.Objects, i, Restart{Object: more.Object, Of: more.Of})
	}
	for _, pod := range more.Pods {
		if !slices.Contains(c.Objects[i].Pods, pod) {
			c.Objects[i].Pods = append(c.Objects[i].Pods, pod)
			c.Pods++
		}
	}
}

// Headline is the effect in a sentence.
func (e Effect) Headline() string {
	text := fmt.Sprintf("%s restarts %d of %d pods, in %d of %d objects", describeSwitch(e.From, e.To), e.RestartedPods, e.Pods, e.RestartedObjects, e.Objects)
	if e.UntestedObjects > 0 {
		text += fmt.Sprintf("; it may restart more, in %d that could not be tested", e.UntestedObjects)
	}
	return text
}

func (e Effect) String() string {
	const fieldsShown, restartsShown = 5, 10
	lines := []string{"plan: " + e.Headline()}
	for _, c := range e.Causes {
		lines = append(lines, fmt.Sprintf("  %s, %s: %s", countPods(c.Pods), c.When, c.Why))
		for _, field := range printable.First(c.Diff, fieldsShown, finding.Change.String) {
			lines = append(lines, "    ~ "+field)
		}
		for _, restart := range printable.First(c.Objects, restartsShown, Restart.String) {
			lines = append(lines, "    "+restart)
		}
	}
	return strings.Join(lines, "\n")
}

func countPods(n int) string {
	if n == 1 {
		return "1 pod"
	}
	return fmt.Sprint(n, " pods")
}

func (r Restart) String() string { return fmt.Sprintf("%s: %d of %d", r.Object, len(r.Pods), r.Of) }

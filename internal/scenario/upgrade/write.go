package upgrade

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
	"github.com/rollcheck/rollcheck/internal/judge/replicas"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// rewrite writes each object as it is, which is when a new release's webhooks
// and defaults first get at it.
type rewrite struct{}

func (rewrite) String() string { return "write each object unchanged" }

func (rewrite) Do(w *step.World) error {
	v := look(w)
	if len(v.Pods) == 0 {
		return fmt.Errorf("no pod was created, so there is nothing to restart%s", v.lastComplaint())
	}
	if v.onlyJobs() {
		return errors.New("every pod that ran has finished, so there is nothing to restart")
	}
	return mergeIntoAll(w, []byte("{}"))
}

// onlyJobs tells whether, once the samples were installed, some pods had finished and
// none of the operator's was serving.
func (v view) onlyJobs() bool {
	finished := slices.ContainsFunc(v.Pods, func(pod *timeline.Life) bool {
		return pod.Created < v.installed && podstatus.Finished(pod.Pod(v.installed))
	})
	return finished && !slices.ContainsFunc(timeline.Running(v.Pods, v.installed), func(pod *timeline.Life) bool {
		return history.Available(pod.Pod(v.installed)) && evidence.Needed(v.Timeline, pod.Root)
	})
}

// Prolonged returns the scenario to run in place of one whose pods all finished, or
// else nil. Jobs do finish at first, since many an operator waits for one before it
// makes the pods that matter.
func Prolonged(s *scenario.Scenario, h history.History) *scenario.Scenario {
	if s.Cluster.EndlessJobs || s.State != nil || !viewOf(h).onlyJobs() {
		return nil
	}
	longer := *s
	longer.Cluster.EndlessJobs = true
	return &longer
}

// annotate makes a write that is no change of the spec.
type annotate string

func (annotate) String() string { return "annotate each object" }

func (a annotate) Do(w *step.World) error { return mergeIntoAll(w, a.patch()) }

func (a annotate) patch() []byte {
	return fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, timeline.Mark, "release "+string(a))
}

func mergeIntoAll(w *step.World, patch []byte) error {
	for _, life := range look(w).subjects() {
		err := (&step.Patch{Object: refOf(life.Key), Merge: patch}).Do(w)
		if err := noteIfUnwritable(w, life.Key, err); err != nil {
			return err
		}
	}
	return nil
}

// noteIfUnwritable takes the error of a write that leaves an object's spec as it is. If
// the cluster has rejected that, it is for the checks. Any other error is returned.
func noteIfUnwritable(w *step.World, key kube.Key, err error) error {
	if !step.IsRejection(err) {
		return err
	}
	w.Record.Record(history.Unwritable{Key: key, Message: err.Error()})
	return nil
}

// resize gives each object so many more replicas than it began with.
type resize int64

func (r resize) String() string {
	if r == 0 {
		return "scale back"
	}
	return "scale up"
}

func (r resize) Do(w *step.World) error {
	v, refused := look(w), refusals{what: "scaling"}
	var shrinking []shrink
	for _, life := range v.subjects() {
		first := v
		// An object's count is first whole at the rest after it was made.
		if i := slices.IndexFunc(v.Rests, func(rest int) bool { return rest > life.Created }); i >= 0 {
			first.now = v.Rests[i]
		}
		count, found := first.count(w, life)
		if !found {
			w.Record.Record(history.Remark{Text: life.Key.String() + " has no count of replicas, so it was not scaled"})
			continue
		}
		err := setCount(life.Key, count, count.N+int64(r)*v.direction(life.Key, count.N)).Do(w)
		refused.add(life.Key.Name, err)
		if pods := v.Running(life.Key, v.now); err == nil && r == 0 && len(pods) > len(first.Running(life.Key, first.now)) {
			shrinking = append(shrinking, shrink{life.Key, pods, setCount(life.Key, count, count.N+1)})
		}
	}
	refused.remark(w)
	undoDeclined(w, shrinking)
	return nil
}

// shrink is an object that has been asked to give up some of its pods.
type shrink struct {
	key  kube.Key
	pods []*timeline.Life
	undo step.Action
}

// undoDeclined takes back each scale-down that the operator does not begin. A database's may
// decline to, and do nothing else for that object until the count is as it was.
func undoDeclined(w *step.World, shrinking []shrink) {
	const patience = 10 * time.Minute
	begun := func(s shrink) bool {
		return slices.ContainsFunc(s.pods, func(pod *timeline.Life) bool {
			now := w.Record.Get(pod.Key)
			return now == nil || now.GetDeletionTimestamp() != nil
		})
	}
	w.Clock.RunUntil(w.Paced(patience), func() bool {
		shrinking = slices.DeleteFunc(shrinking, begun)
		return len(shrinking) == 0
	})
	for _, s := range shrinking {
		if s.undo.Do(w) == nil {
			w.Record.Record(history.Remark{Text: "the operator does not scale a " + s.key.Kind + " down, so it was left scaled up"})
		}
	}
}

// direction is 1, or -1 where one more replica would have the name of a copy. Operators
// number an object's parts as rollcheck numbers its copies, and the two would collide.
func (v view) direction(key kube.Key, count int64) int64 {
	key.Name += fmt.Sprint("-", count)
	if v.Find(key, v.now) != nil {
		return -1
	}
	return 1
}

// count returns an object's count of replicas.
func (v view) count(w *step.World, life *timeline.Life) (replicas.Count, bool) {
	byWorkload := map[kube.Key]int{}
	for _, pod := range v.Running(life.Key, v.now) {
		if pod.Leader == pod {
			byWorkload[pod.Workload]++
		}
	}
	o := life.At(v.now)
	finder := replicas.For(declare.For(life.Key.GroupKind, w.Declarations), v.Definition(o, v.now))
	return finder.Main(fieldpath.Content(o), slices.Collect(maps.Values(byWorkload)))
}

func setCount(key kube.Key, count replicas.Count, n int64) step.Action {
	return &step.Patch{Object: refOf(key), JSON: fmt.Appendf(nil, `[{"op":"add","path":%q,"value":%d}]`, count.Path.Pointer(), n)}
}

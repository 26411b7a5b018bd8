package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/replicas"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// scaleUp gives each object more replicas.
type scaleUp struct{}

func (scaleUp) String() string { return "scale up" }

func (scaleUp) Do(w *step.World) error {
	v, refused := look(w), refusals{what: "scaling"}
	for _, life := range v.subjects() {
		if count, found := v.asFirstWhole(life).count(w, life); found {
			refused.add(life.Key.Name, v.changeCount(w, life.Key, count))
		} else {
			w.Record.Record(history.Remark{Text: life.Key.String() + " has no count of replicas, so it was not scaled"})
		}
	}
	refused.remark(w)
	return nil
}

// changeCount goes by one, or by two for an object that must keep an odd count for its quorum.
func (v view) changeCount(w *step.World, key kube.Key, count replicas.Count) error {
	direction := v.direction(key, count.N)
	err := setCount(key, count, count.N+direction).Do(w)
	if step.IsRejection(err) && setCount(key, count, count.N+2*direction).Do(w) == nil {
		return nil
	}
	return err
}

// scaleBack gives each object the replicas that it began with.
type scaleBack struct{}

func (scaleBack) String() string { return "scale back" }

func (scaleBack) Do(w *step.World) error {
	v, refused := look(w), refusals{what: "scaling"}
	var shrinking []shrink
	for _, life := range v.subjects() {
		first := v.asFirstWhole(life)
		count, found := first.count(w, life)
		if !found {
			continue
		}
		err := setCount(life.Key, count, count.N).Do(w)
		refused.add(life.Key.Name, err)
		pods := v.Running(life.Key, v.now)
		if err == nil && len(pods) > len(first.Running(life.Key, first.now)) {
			scaled := tree.As[int64](fieldpath.Content(life.At(v.now)), count.Path...)
			shrinking = append(shrinking, shrink{life.Key, pods, setCount(life.Key, count, scaled)})
		}
	}
	refused.remark(w)
	undoDeclined(w, shrinking)
	return nil
}

// asFirstWhole returns the view at the first rest after an object was made.
func (v view) asFirstWhole(life *timeline.Life) view {
	if i := slices.IndexFunc(v.Rests, func(rest int) bool { return rest > life.Created }); i >= 0 {
		v.now = v.Rests[i]
	}
	return v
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

// direction is 1, or -1 where one more replica would have the name of a copy. Some operators
// number an object's parts as rollcheck numbers its copies, and the two would collide.
func (v view) direction(key kube.Key, count int64) int64 {
	numbersItsParts := v.hasPartCalled(key, fmt.Sprint(key.Name, "-", count-1))
	key.Name += fmt.Sprint("-", count)
	if numbersItsParts && v.Find(key, v.now) != nil {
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

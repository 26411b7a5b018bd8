package upgrade

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/evidence"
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

package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// view is the run so far.
type view struct {
	*timeline.Timeline
	now int
	// installed is the first rest at which there were pods.
	installed int
}

func look(w *step.World) view { return viewOf(w.Record.History()) }

func viewOf(h history.History) view {
	v := view{Timeline: timeline.New(h)}
	v.now, v.installed = len(v.History)-1, len(v.History)-1
	if i := slices.IndexFunc(v.Rests, func(rest int) bool { return len(v.Pods) > 0 && v.Pods[0].Created < rest }); i >= 0 {
		v.installed = v.Rests[i]
	}
	return v
}

// subjects returns the user's objects that have pods. If the operator's pods or
// workloads name no owner, any custom object may be one.
func (v view) subjects() (subjects []*timeline.Life) {
	unowned := slices.ContainsFunc(v.Roots(), v.isUnowned)
	for _, life := range v.Lives {
		if life.Creator != history.User || !life.Live(v.now) || life.IsPod() {
			continue
		}
		mayManageUnowned := unowned && life.IsCustom()
		if len(v.PodsUnder(life.Key)) > 0 || mayManageUnowned {
			subjects = append(subjects, life)
		}
	}
	return subjects
}

// isUnowned tells whether a top-level object is not the user's, but the operator's.
func (v view) isUnowned(root kube.Key) bool {
	lives := v.Named(root)
	return len(lives) == 0 || lives[0].Creator != history.User
}

// originals are the subjects that the run began with, but for variants that did not come up.
func (v view) originals() []*timeline.Life {
	return slices.DeleteFunc(v.subjects(), func(life *timeline.Life) bool { return life.Created > v.installed || v.isFailedVariant(life.Key) })
}

// isFailedVariant tells whether a richer variant got fewer ready pods than its sample.
func (v view) isFailedVariant(key kube.Key) bool {
	sample := key
	sample.Name = strings.TrimSuffix(key.Name, richSuffix)
	return v.IsInvented(key) && len(v.Available(key, v.installed)) < len(v.Available(sample, v.installed))
}

// lastComplaint quotes the last error that the operator logged.
func (v view) lastComplaint() string {
	for _, e := range slices.Backward(v.History) {
		if complaint, ok := e.Fact.(history.Complaint); ok {
			return "; the operator last logged: " + complaint.Text
		}
	}
	return ""
}

// keyOf is a manifest's key, were its kind namespaced.
func keyOf(o *unstructured.Unstructured) kube.Key {
	key := kube.KeyOf(o)
	key.Namespace = cmp.Or(key.Namespace, metav1.NamespaceDefault)
	return key
}

func refOf(key kube.Key) step.ObjectRef {
	return step.ObjectRef(fmt.Sprintf("%s/%s/%s", key.GroupKind, key.Namespace, key.Name))
}

// refusals collects those of one step that rollcheck thought up itself, and that the
// operator has every right to refuse.
type refusals struct {
	what  string
	names []string
	first error
}

func (r *refusals) add(name string, err error) {
	if err != nil {
		r.names, r.first = append(r.names, name), cmp.Or(r.first, err)
	}
}

// remark tells of them all at once, since they mostly have one cause.
func (r *refusals) remark(w *step.World) {
	if r.first == nil {
		return
	}
	objects := r.names[0]
	if len(r.names) > 1 {
		objects += fmt.Sprintf(" and %d more", len(r.names)-1)
	}
	w.Record.Record(history.Remark{Text: fmt.Sprintf("%s %s was refused, and left out: %v", r.what, objects, r.first)})
}

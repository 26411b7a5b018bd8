package coverage

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// Rollout is the situation without which a search has tested too little to pass.
const Rollout = "rollout"

// moment tells whether something happens at a moment.
type moment func(r *run, at int) bool

var situations = []struct {
	name    string
	reached func(*run) bool
}{
	{Rollout, func(r *run) bool { return len(r.rollouts) > 0 }},
	{"no edit", func(r *run) bool { return len(r.Edits) == 1 && len(r.Pods) > 0 }},
	{"edit mid-rollout", midRollout((*run).edits)},
	{"restart by annotation", ever((*run).asksForRestart)},
	{"edit of a ConfigMap or Secret in use", ever((*run).editsConfig)},
	{"object near the size limit", func(r *run) bool { return r.between(0, len(r.History), (*run).storesLargeObject) }},
	{"object recreated under its name", ever(recreates(false))},
	{"claim recreated under its name", ever(recreates(true))},
	{"foreign owner reference", ever((*run).addsOwner)},
	{"rollout beside a bystander", (*run).hasBystander},
	{"upgrade", ever(switches(func(by int) bool { return by > 0 }))},
	{"rollback", ever(switches(func(by int) bool { return by < 0 }))},
	{"release skipped", ever(switches(func(by int) bool { return by > 1 || by < -1 }))},
	{"upgrade or rollback mid-rollout", midRollout(switches(func(by int) bool { return by != 0 }))},
	{"two processes at work at once", (*run).overlaps},
	{"cluster upgrade", ever(resets(func(a, b history.Setting) bool { return a.Kubernetes != b.Kubernetes }))},
	{"rollout with an injected default or sidecar", midRollout(func(r *run, at int) bool { return r.SettingAt(at).Injections > 0 })},
	{"operator restart mid-rollout", midRollout((*run).restartsOperator)},
	{"pod failure mid-rollout", midRollout(breaks("Pod"))},
	{"node failure mid-rollout", midRollout(breaks("Node"))},
	{"pod that cannot start", atRest(func(pod *timeline.Life, at int) bool { return pod.Live(at) && !history.Available(pod.Pod(at)) })},
	{"pod stuck terminating", (*run).sticksTerminating},
	{"stale read before a delete", (*run).deletesOnStaleRead},
	{"watch expired", ever(strikes(history.WatchExpired))},
	{"read failed", ever(strikes(history.RequestFailed, "get", "list", "watch"))},
	{"write failed", ever(strikes(history.RequestFailed, writeVerbs...))},
	{"reply lost", ever(strikes(history.ReplyLost))},
	{"crash after a write", ever(strikes(history.CrashedBeforeReply, writeVerbs...))},
}

// Situations names them all.
func Situations() (names []string) {
	for _, s := range situations {
		names = append(names, s.name)
	}
	return names
}

type run struct {
	*timeline.Timeline
	releases []string
	rollouts []rollout
}

// rollout lasts from the first pod that is disrupted after an edit until the last
// is built, with no rest between.
type rollout struct {
	root     kube.Key
	from, to int
}

func (r *run) findRollouts() {
	first := map[kube.Key]int{}
	for at, e := range r.History {
		if settled, ok := e.Fact.(history.Settled); ok && settled.AtRest() {
			clear(first)
		}
		w, ok := e.Fact.(history.Write)
		if !ok || w.Key.Kind != "Pod" || w.Actor == history.User {
			continue
		}
		root := r.Of(w.Object().GetUID()).Root
		if w.Disrupts() && first[root] == 0 && r.editedSinceRest(root, at) {
			first[root] = at
		}
		restartsInPlace := w.Disrupts() && !w.Removes()
		builds := w.Before == nil || restartsInPlace
		if builds && first[root] > 0 {
			r.rollouts = slices.DeleteFunc(r.rollouts, func(o rollout) bool { return o.from == first[root] })
			r.rollouts = append(r.rollouts, rollout{root, first[root], at})
		}
	}
}

func (r *run) editedSinceRest(root kube.Key, at int) bool {
	return slices.ContainsFunc(r.EditsUpTo(at), func(e *timeline.Edit) bool {
		return e.At > r.LastRest(at) && len(e.Changes) > 0 && e.Before.Get(root) != nil && r.InputsAt(at).Get(root) != nil
	})
}

func (r *run) between(from, to int, happens moment) bool {
	for at := from; at < to; at++ {
		if happens(r, at) {
			return true
		}
	}
	return false
}

// ever looks from the first pod on, since nothing can go wrong before.
func ever(happens moment) func(*run) bool {
	return func(r *run) bool { return len(r.Pods) > 0 && r.between(r.Pods[0].Created, len(r.History), happens) }
}

func midRollout(happens moment) func(*run) bool {
	return func(r *run) bool {
		return slices.ContainsFunc(r.rollouts, func(o rollout) bool { return r.between(o.from, o.to, happens) })
	}
}

func atRest(is func(pod *timeline.Life, at int) bool) func(*run) bool {
	return func(r *run) bool {
		return slices.ContainsFunc(r.Rests, func(at int) bool {
			return slices.ContainsFunc(r.Pods, func(pod *timeline.Life) bool { return is(pod, at) })
		})
	}
}

func (r *run) byUser(at int) (history.Write, bool) {
	w := r.WriteAt(at)
	return w, w.Actor == history.User
}

func (r *run) edits(at int) bool {
	return slices.ContainsFunc(r.Edits, func(e *timeline.Edit) bool { return e.At == at && len(e.Changes) > 0 })
}

func (r *run) asksForRestart(at int) bool {
	return slices.ContainsFunc(r.Edits, func(e *timeline.Edit) bool {
		for i := 0; e.At == at && i < len(e.Changes); i++ {
			if e.Changes[i].New.Set && strings.Contains(e.Changes[i].Path, "restartedAt") {
				return true
			}
		}
		return false
	})
}

func (r *run) editsConfig(at int) bool {
	w, ok := r.byUser(at)
	isConfig := w.Key.Kind == "ConfigMap" || w.Key.Kind == "Secret"
	return ok && w.Before != nil && isConfig && slices.ContainsFunc(r.Pods, func(pod *timeline.Life) bool {
		return pod.Live(at) && slices.ContainsFunc(effective.Uses(pod.Key.Namespace, &pod.Pod(at).Spec), func(u effective.Use) bool { return u.Source == w.Key })
	})
}

func (r *run) storesLargeObject(at int) bool {
	const halfTheLimit = 3 << 18
	w, ok := r.byUser(at)
	return ok && w.After != nil && resource.Exceeds(w.After, halfTheLimit) > 0
}

func recreates(claim bool) moment {
	return func(r *run, at int) bool {
		w := r.WriteAt(at)
		if w.After == nil || w.Before != nil || history.Chatter(w.Key) || r.Named(w.Key)[0].Created == at {
			return false
		}
		if w.Key.Kind == "PersistentVolumeClaim" {
			return claim
		}
		return !claim && w.Actor == history.User
	}
}

func (r *run) addsOwner(at int) bool {
	w, ok := r.byUser(at)
	return ok && w.Before != nil && w.After != nil && len(w.After.GetOwnerReferences()) > len(w.Before.GetOwnerReferences())
}

func (r *run) hasBystander() bool {
	return slices.ContainsFunc(r.rollouts, func(o rollout) bool {
		return slices.ContainsFunc(r.Pods, func(pod *timeline.Life) bool { return pod.Root != o.root && pod.Live(o.from) })
	})
}

func resets(differ func(before, after history.Setting) bool) moment {
	return func(r *run, at int) bool {
		setting, ok := r.History[at].Fact.(history.Setting)
		return ok && differ(r.SettingAt(at-1), setting)
	}
}

func switches(is func(by int) bool) moment {
	return func(r *run, at int) bool {
		setting, ok := r.History[at].Fact.(history.Setting)
		return ok && is(slices.Index(r.releases, setting.Release)-slices.Index(r.releases, r.SettingAt(at-1).Release))
	}
}

// overlaps is true if a process makes a request after a younger one has.
func (r *run) overlaps() bool {
	age, youngest := map[string]int{}, 0
	for at, e := range r.History {
		switch fact := e.Fact.(type) {
		case history.Started:
			age[fact.Actor] = at
		case history.Request:
			if age[fact.Actor] < youngest && fact.Resource != "leases" {
				return true
			}
			youngest = max(youngest, age[fact.Actor])
		}
	}
	return false
}

func (r *run) restartsOperator(at int) bool {
	started, ok := r.History[at].Fact.(history.Started)
	return ok && started.Actor != history.Operator(started.Release, 1)
}

func breaks(kind string) moment {
	return func(r *run, at int) bool {
		broken, ok := r.History[at].Fact.(history.Broken)
		w, byUser := r.byUser(at)
		fails := ok && !broken.Mended && broken.Key.Kind == kind
		deleted := byUser && w.Key.Kind == kind && w.Removes()
		return fails || deleted
	}
}

func (r *run) sticksTerminating() bool {
	return ever(func(r *run, at int) bool {
		_, settled := r.History[at].Fact.(history.Settled)
		return settled && slices.ContainsFunc(r.Pods, func(pod *timeline.Life) bool { return pod.Exists(at) && !pod.Live(at) })
	})(r)
}

// deletesOnStaleRead is true if a process deletes something while one of its
// watches has yet to tell it of somebody else's write.
func (r *run) deletesOnStaleRead() bool {
	type watch struct{ actor, resource string }
	heard, written := map[watch]uint64{}, map[string]history.Write{}
	for _, e := range r.History {
		switch fact := e.Fact.(type) {
		case history.Delivery:
			heard[watch{fact.Actor, fact.Resource}] = fact.ResourceVersion
		case history.Write:
			if fact.Removes() && history.IsOperator(fact.Actor) {
				for name, w := range written {
					if resourceVersion, watched := heard[watch{fact.Actor, name}]; watched && resourceVersion < w.ResourceVersion {
						return true
					}
				}
			}
			if !history.IsOperator(fact.Actor) {
				plural, _ := meta.UnsafeGuessKindToResource(fact.Key.WithVersion(""))
				written[plural.Resource] = fact
			}
		}
	}
	return false
}

var writeVerbs = []string{"create", "update", "patch", "delete", "deletecollection"}

// strikes is a fault of a kind, on a request with one of the verbs if any is given.
func strikes(kind history.FaultKind, verbs ...string) moment {
	return func(r *run, at int) bool {
		f, ok := r.History[at].Fact.(history.Fault)
		if !ok || f.Kind != kind {
			return false
		}
		return len(verbs) == 0 || slices.Contains(verbs, f.Verb)
	}
}

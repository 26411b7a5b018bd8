package statefulset

import (
	"bytes"
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/workload"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// roster is a set's pods, kept from one sync to the next. A rollout takes several
// syncs for each pod, so a sync must cost what has changed, and not what there is.
type roster struct {
	basis
	members map[int]member // by ordinal
	// ready and available count the members that are. Of those with each revision,
	// using counts all, and staying those that are not terminating.
	ready, available int32
	using, staying   map[string]int32
	// The marks are by replica. One is quiet if it serves and has been maintained, and
	// updated if it is healthy and not outdated.
	serving, quiet, updated marks
	// condemned has the ordinals of the members that are no replica.
	condemned sets.Set[int]
}

// basis is what every member was judged by.
type basis struct {
	uid        types.UID
	generation int64
	behaviour  kinds.Behaviour
	update     string
}

type member struct {
	pod       *corev1.Pod
	available bool
}

// marks has a 1 at the index of each marked replica.
type marks []byte

func (m *marks) set(i int, marked bool) {
	if marked {
		*m = append(*m, make(marks, max(0, i+1-len(*m)))...)
		(*m)[i] = 1
	} else if i < len(*m) {
		(*m)[i] = 0
	}
}

// next returns the first unmarked index from i on.
func (m marks) next(i int) int {
	if j := bytes.IndexByte(m[min(i, len(m)):], 0); j >= 0 {
		return i + j
	}
	return max(i, len(m))
}

// previous returns the last unmarked index before i, or -1.
func (m marks) previous(i int) int {
	if i > len(m) {
		return i - 1
	}
	return bytes.LastIndexByte(m[:i], 0)
}

func (m marks) count() int { return bytes.Count(m, marks{1}) }

// callRoll claims the set's pods, and brings the pass's roster up to date.
func (p *pass) callRoll(ctx context.Context) error {
	claimant := p.pods.Claimant(p.set, func(pod *corev1.Pod) bool { return p.ordinal(pod.Name) >= 0 })
	if _, err := claimant.Adopt(ctx); err != nil {
		return err
	}
	key, now := kube.KeyOf(p.set), basis{p.set.UID, p.set.Generation, p.behaviour, p.update.Name}
	names := p.news.take(key)
	p.roster = p.rosters[key]
	if p.roster == nil || p.roster.basis != now {
		p.roster = &roster{basis: now, members: map[int]member{}, using: map[string]int32{}, staying: map[string]int32{}, condemned: sets.New[int]()}
		p.rosters[key] = p.roster
		for _, pod := range workload.Controlled[*corev1.Pod](p.client, p.set) {
			names.Insert(pod.Name)
		}
	}
	for _, name := range sets.List(names) {
		pod := typed.Pods.Get(p.client, key.Namespace, name)
		if pod == nil || !metav1.IsControlledBy(pod, p.set) {
			pod = nil
		} else if kept, err := claimant.Keep(ctx, pod); err != nil {
			delete(p.rosters, key)
			return err
		} else if !kept {
			pod = nil
		}
		if ordinal := p.ordinal(name); ordinal >= 0 {
			p.enrol(ordinal, pod)
		}
	}
	return nil
}

// enrol puts a pod, or nil, in an ordinal's place.
func (p *pass) enrol(ordinal int, pod *corev1.Pod) {
	r := p.roster
	if old, ok := r.members[ordinal]; ok {
		r.tally(old, -1)
		delete(r.members, ordinal)
		r.condemned.Delete(ordinal)
	}
	if pod != nil {
		m := member{pod, p.available(pod)}
		r.members[ordinal] = m
		r.tally(m, 1)
		if ready(pod) && !m.available {
			// No write will tell when minReadySeconds have passed.
			p.news.add(kube.KeyOf(p.set), pod.Name)
		}
	}
	if i := ordinal - p.start(); i >= 0 && i < p.replicas() {
		r.quiet.set(i, false)
		r.serving.set(i, p.serving(pod))
		r.updated.set(i, p.healthy(pod) && !p.outdated(pod))
	} else if pod != nil {
		r.condemned.Insert(ordinal)
	}
}

func (r *roster) tally(m member, n int32) {
	if ready(m.pod) {
		r.ready += n
	}
	if m.available {
		r.available += n
	}
	r.using[revisionOf(m.pod)] += n
	if !terminating(m.pod) {
		r.staying[revisionOf(m.pod)] += n
	}
}

// replica returns the pod of the ith replica, or nil.
func (p *pass) replica(i int) *corev1.Pod { return p.roster.members[p.start()+i].pod }

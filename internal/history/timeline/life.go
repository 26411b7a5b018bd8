package timeline

import (
	"sort"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Life is one object, from its creation to its removal.
type Life struct {
	Key kube.Key
	// Root is the top-level object above it: one that the user made, or that has
	// no owner. Pods with no such object share a Root that has only a namespace.
	Root    kube.Key
	Creator string
	// Leader is set for a pod. It is the pod itself, or the topmost pod that owns it.
	Leader *Life
	// Workload is set for a pod. It is what makes the Leader, and others like it: a
	// StatefulSet, a Deployment, a Job, or a custom object that has pods of its own.
	Workload kube.Key
	// Created, Doomed and Gone are when it appeared, when its deletion began, and
	// when it disappeared.
	Created, Doomed, Gone int
	// Versions has every write to it but its removal.
	Versions []Version

	firstOwner *Life
}

// Version is an object as one write left it.
type Version struct {
	At     int
	Actor  string
	Object kube.Object
}

func (t *Timeline) note(at int, w history.Write) {
	if history.Chatter(w.Key) {
		return
	}
	life := t.byUID[w.Object().GetUID()]
	if life == nil {
		life = &Life{Key: w.Key, Creator: w.Actor, Created: at, Doomed: Never, Gone: Never}
		t.byUID[w.Object().GetUID()] = life
		t.byKey[w.Key] = append(t.byKey[w.Key], life)
		t.Lives = append(t.Lives, life)
		if _, isPod := w.Object().(*corev1.Pod); isPod {
			t.Pods = append(t.Pods, life)
		}
	}
	if w.Removes() {
		life.Doomed = at
	}
	if w.After == nil {
		life.Gone = at
	}
	if w.After != nil || len(life.Versions) == 0 {
		life.Versions = append(life.Versions, Version{at, w.Actor, w.Object()})
	}
}

// Exists tells whether the object was stored at a moment.
func (l *Life) Exists(at int) bool { return l.Created <= at && at < l.Gone }

// Live tells whether it was stored and not terminating.
func (l *Life) Live(at int) bool { return l.Created <= at && at < l.Doomed }

// IsPod tells whether the object is a pod.
func (l *Life) IsPod() bool { return l.Pod(l.Created) != nil }

// Since returns the version in force at a moment, and all later ones.
func (l *Life) Since(at int) []Version {
	next := sort.Search(len(l.Versions), func(i int) bool { return l.Versions[i].At > at })
	return l.Versions[max(next-1, 0):]
}

// Between returns the versions in force at any time from one moment to another.
func (l *Life) Between(from, to int) []Version {
	versions := l.Since(from)
	return versions[:sort.Search(len(versions), func(i int) bool { return versions[i].At > to })]
}

// At returns the object as it was at a moment, or else as it first or last was.
func (l *Life) At(at int) kube.Object { return l.Since(at)[0].Object }

// Pod is At for a pod, and nil for anything else.
func (l *Life) Pod(at int) *corev1.Pod {
	pod, _ := l.At(at).(*corev1.Pod)
	return pod
}

// Owner returns the life of an object's controller, or else of its first owner.
func (t *Timeline) Owner(o kube.Object) *Life {
	if ref := metav1.GetControllerOfNoCopy(o); ref != nil {
		return t.byUID[ref.UID]
	}
	if refs := o.GetOwnerReferences(); len(refs) > 0 {
		return t.byUID[refs[0].UID]
	}
	return nil
}

// deepestOwner bounds a walk up owner references, which can form a cycle.
const deepestOwner = 16

// Owners returns the chain of owners above an object at a moment, nearest first.
func (t *Timeline) Owners(l *Life, at int) (owners []*Life) {
	for l = t.Owner(l.At(at)); l != nil && len(owners) < deepestOwner; l = t.Owner(l.At(at)) {
		owners = append(owners, l)
	}
	return owners
}

// rootOf goes by each object's first owner, so that neither a late adoption nor
// an orphaning moves it.
func rootOf(l *Life) kube.Key {
	for range deepestOwner {
		if l.firstOwner == nil || l.Creator == history.User {
			break
		}
		l = l.firstOwner
	}
	if l.IsPod() && l.Creator != history.User {
		return kube.Key{Namespace: l.Key.Namespace}
	}
	return l.Key
}

func leaderOf(pod *Life) *Life {
	leader, l := pod, pod
	for range deepestOwner {
		if l.firstOwner == nil || l.Creator == history.User {
			break
		}
		l = l.firstOwner
		if l.IsPod() {
			leader = l
		}
	}
	return leader
}

func workloadOf(leader *Life) kube.Key {
	owner := leader.firstOwner
	if owner == nil || leader.Creator == history.User {
		return leader.Root
	}
	// A Deployment has a new ReplicaSet for each revision.
	if owner.Key.Kind == "ReplicaSet" && owner.firstOwner != nil {
		return owner.firstOwner.Key
	}
	return owner.Key
}

// IsCustom tells whether the object is of a kind that a CRD defines.
func (l *Life) IsCustom() bool {
	_, custom := l.At(l.Created).(*unstructured.Unstructured)
	return custom
}

package runner

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/replicas"
)

// maxPods is how many a run may have, or one object ask for.
const maxPods = 50_000

// size follows how many pods there are, and how many were asked for.
type size struct {
	pods, mostPods, mostAsked int
	// excess says what first went past maxPods.
	excess string
}

func (s *size) count(w history.Write) {
	if w.Key.Kind == "Pod" {
		s.pods += growth(w)
		s.mostPods = max(s.mostPods, s.pods)
	}
	asked := asksFor(w)
	s.mostAsked = max(s.mostAsked, asked)
	switch {
	case s.excess != "":
	case asked > maxPods:
		s.excess = fmt.Sprintf("%s asks for %d pods", w.Key, asked)
	case s.pods > maxPods:
		s.excess = fmt.Sprintf("there are %d pods", s.pods)
	}
}

// plausible is how many pods there may be before they seem to be made without end.
func (s *size) plausible() int { return max(12_000, 10*s.mostAsked) }

func asksFor(w history.Write) int {
	switch o := w.After.(type) {
	case *appsv1.Deployment:
		return int(ptr.Deref(o.Spec.Replicas, 0))
	case *appsv1.ReplicaSet:
		return int(ptr.Deref(o.Spec.Replicas, 0))
	case *appsv1.StatefulSet:
		return int(ptr.Deref(o.Spec.Replicas, 0))
	case *batchv1.Job:
		return int(min(ptr.Deref(o.Spec.Parallelism, 0), ptr.Deref(o.Spec.Completions, maxPods+1)))
	case *unstructured.Unstructured:
		if w.Actor == history.User {
			return int(replicas.Largest(o.Object))
		}
	}
	return 0
}

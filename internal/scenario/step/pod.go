package step

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

func onPod(w *World, ref podRef, do func(pod kube.Object) error) error {
	pod, err := ref.find(w)
	if err != nil {
		return err
	}
	return do(pod)
}

// Kill deletes a pod.
type Kill podRef

func (k Kill) Validate() error { return podRef(k).validate() }
func (k Kill) String() string  { return "kill " + string(k) }

func (k Kill) Do(w *World) error {
	return onPod(w, podRef(k), func(pod kube.Object) error { return new(Delete).delete(w, pod) })
}

// Evict asks once to evict a pod. A disruption budget may refuse.
type Evict podRef

func (e Evict) Validate() error { return podRef(e).validate() }
func (e Evict) String() string  { return "evict " + string(e) }

func (e Evict) Do(w *World) error {
	return onPod(w, podRef(e), w.evict)
}

func (w *World) evict(pod kube.Object) error {
	eviction := &unstructured.Unstructured{}
	eviction.SetAPIVersion("policy/v1")
	eviction.SetKind("Eviction")
	eviction.SetName(pod.GetName())
	err := w.write(pod, func(c dynamic.ResourceInterface) error {
		_, err := c.Create(w.Context, eviction, metav1.CreateOptions{}, "eviction")
		return err
	})
	if apierrors.IsTooManyRequests(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// CrashContainer makes a pod's first container exit with an error.
type CrashContainer podRef

func (c CrashContainer) Validate() error { return podRef(c).validate() }
func (c CrashContainer) String() string  { return "crash a container of " + string(c) }

func (c CrashContainer) Do(w *World) error {
	return onPod(w, podRef(c), func(pod kube.Object) error {
		w.Record.Record(history.Broken{Key: kube.KeyOf(pod)})
		return w.Machines.CrashContainer(kube.KeyOf(pod))
	})
}

// Unready makes a pod's readiness probe fail.
type Unready podRef

func (u Unready) Validate() error { return podRef(u).validate() }
func (u Unready) String() string  { return "make " + string(u) + " unready" }

func (u Unready) Do(w *World) error {
	return onPod(w, podRef(u), func(pod kube.Object) error {
		w.markBroken(pod, Ready(pod.GetNamespace()+"/"+pod.GetName()))
		return w.Machines.SetReady(kube.KeyOf(pod), false)
	})
}

// Ready ends an Unready.
type Ready podRef

func (r Ready) Validate() error { return podRef(r).validate() }
func (r Ready) String() string  { return "make " + string(r) + " ready" }

func (r Ready) Do(w *World) error {
	return onPod(w, podRef(r), func(pod kube.Object) error {
		w.markMended(pod)
		return w.Machines.SetReady(kube.KeyOf(pod), true)
	})
}

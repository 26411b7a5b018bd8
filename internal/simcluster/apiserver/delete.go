package apiserver

import (
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
)

// delete removes an object, or marks it if a grace period or a finalizer must
// pass first.
func (c *call) delete(options metav1.DeleteOptions) (o kube.Object, gone bool, err error) {
	if errs := metav1validation.ValidateDeleteOptions(&options); len(errs) > 0 {
		return nil, false, apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "DeleteOptions"}, "", errs)
	}
	c.dryRun = c.dryRun || len(options.DryRun) > 0
	o, err = retry(c, func(entry *store.Entry) (kube.Object, error) {
		if entry == nil {
			return nil, c.notFound()
		}
		old, err := c.convert(entry.Object, c.typ)
		if err != nil {
			return nil, err
		}
		marked, resolved := c.mark(old, options), options
		_, graceful := old.(*corev1.Pod)
		if graceful {
			resolved.GracePeriodSeconds = marked.GetDeletionGracePeriodSeconds()
		}
		if err := c.admitDelete(old, resolved); err != nil {
			return nil, err
		}
		gone = !lingers(marked)
		if !gone {
			return c.commit(entry, marked)
		}
		if graceful {
			// Watchers see even a pod with no grace period marked before it goes.
			if marked, err = c.commit(entry, marked); err != nil || c.dryRun {
				return marked, err
			}
			entry = c.server.store.Get(c.Key)
			if entry == nil || entry.Object.GetUID() != old.GetUID() {
				return marked, nil
			}
		}
		if c.dryRun && len(old.GetFinalizers()) > 0 {
			// A real server answers with an empty object if the dry run drops the last finalizer.
			gone = false
			return c.typ.New(), nil
		}
		return c.drop(entry)
	})
	if err == nil && c.Key.GroupKind == crd.GroupKind && !c.dryRun {
		err = c.emptyDefinition()
	}
	return o, gone, err
}

func (c *call) admitDelete(old kube.Object, options metav1.DeleteOptions) error {
	if p := options.Preconditions; p != nil {
		// Unlike other conflicts, these name the kind.
		conflict := func(format string, args ...any) error {
			if c.Key.GroupKind == resource.Namespace {
				return c.conflict(format, args...)
			}
			return apierrors.NewConflict(schema.GroupResource{Group: c.typ.Group, Resource: c.typ.GVK().Kind}, c.Key.Name, fmt.Errorf(format, args...))
		}
		if uid := old.GetUID(); ptr.Deref(p.UID, uid) != uid {
			return conflict("the UID in the precondition (%s) does not match the UID in record (%s). The object might have been deleted and then recreated", *p.UID, uid)
		}
		if version := old.GetResourceVersion(); ptr.Deref(p.ResourceVersion, version) != version {
			return conflict("the ResourceVersion in the precondition (%s) does not match the ResourceVersion in record (%s). The object might have been modified", *p.ResourceVersion, version)
		}
	}
	// An eviction has been admitted as such, and is not shown as a delete.
	if c.Subresource != "" {
		return nil
	}
	if err := c.server.plugins.Delete(c.typ.GroupResource(), old); err != nil {
		return err
	}
	review := c.review(admissionv1.Delete, c.typ, nil, old)
	review.Options = asOptions(&options, "DeleteOptions")
	if c.wholesale {
		review.Name = ""
	}
	return c.admit(review)
}

// lingers tells whether an object that is marked for deletion must stay.
func lingers(o kube.Object) bool {
	namespace, _ := o.(*corev1.Namespace)
	return len(o.GetFinalizers()) > 0 || ptr.Deref(o.GetDeletionGracePeriodSeconds(), 0) > 0 ||
		namespace != nil && len(namespace.Spec.Finalizers) > 0
}

// mark returns a copy of old as a delete with these options leaves it.
func (c *call) mark(old kube.Object, options metav1.DeleteOptions) kube.Object {
	o := resource.ShallowCopy(old)
	o.SetFinalizers(slices.Clone(o.GetFinalizers()))
	if c.Key.GroupKind == resource.Namespace && old.GetDeletionTimestamp() != nil {
		return o
	}
	requested := options.GracePeriodSeconds
	if ptr.Deref(requested, 0) < 0 {
		requested = new(int64(1))
	}
	if remaining := ptr.Deref(old.GetDeletionGracePeriodSeconds(), 0); remaining > 0 {
		if ptr.Deref(requested, remaining) >= remaining {
			return o
		}
		shortenGracePeriod(o, *requested)
	}
	c.setPropagation(o, options)
	if old.GetDeletionTimestamp() != nil {
		return o
	}
	grace := new(int64(0))
	switch o := o.(type) {
	case *corev1.Pod:
		if o.Spec.NodeName != "" && !podstatus.Finished(o) {
			*grace = ptr.Deref(requested, ptr.Deref(o.Spec.TerminationGracePeriodSeconds, 0))
		}
	case *corev1.Namespace:
		o.Status.Phase, grace = corev1.NamespaceTerminating, nil
	}
	if c.Key.GroupKind == crd.GroupKind {
		o.SetFinalizers(append(o.GetFinalizers(), cleanupFinalizer))
	}
	o.SetDeletionTimestamp(new(metav1.NewTime(now().Add(seconds(ptr.Deref(grace, 0))))))
	o.SetDeletionGracePeriodSeconds(grace)
	if generation := o.GetGeneration(); generation > 0 {
		o.SetGeneration(generation + 1)
	}
	return o
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

// shortenGracePeriod counts the new period from the first delete. Only a period
// of zero removes the pod, so one that has already passed becomes a second.
func shortenGracePeriod(o kube.Object, period int64) {
	deadline := metav1.NewTime(o.GetDeletionTimestamp().Add(seconds(period - *o.GetDeletionGracePeriodSeconds())))
	if at := now(); deadline.Before(&at) {
		deadline, period = at, min(period, 1)
	}
	o.SetDeletionTimestamp(&deadline)
	o.SetDeletionGracePeriodSeconds(&period)
}

// setPropagation leaves the garbage collector the finalizer that tells it what
// to do with dependents. With no policy given, one already there stands.
func (c *call) setPropagation(o kube.Object, options metav1.DeleteOptions) {
	const orphan, foreground = metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents
	finalizers := o.GetFinalizers()
	policy := ptr.Deref(options.PropagationPolicy, "")
	legacy := options.OrphanDependents //nolint:staticcheck // Deprecated, but servers still honour it.
	var want string
	switch kind := c.Key.GroupKind.String(); {
	case kind == "Event":
		return
	case policy == metav1.DeletePropagationOrphan || ptr.Deref(legacy, false):
		want = orphan
	case policy == metav1.DeletePropagationForeground:
		want = foreground
	case policy != "" || legacy != nil:
	case slices.Contains(finalizers, orphan) || slices.Contains(finalizers, foreground):
		return
	case kind == "Job.batch" || kind == "ReplicationController":
		want = orphan
	}
	finalizers = slices.DeleteFunc(finalizers, func(f string) bool { return f != want && (f == orphan || f == foreground) })
	if want != "" && !slices.Contains(finalizers, want) {
		finalizers = append(finalizers, want)
	}
	if len(finalizers) == 0 {
		finalizers = nil
	}
	o.SetFinalizers(finalizers)
}

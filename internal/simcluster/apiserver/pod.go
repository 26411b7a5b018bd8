package apiserver

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/podstatus"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/store"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// bind assigns a pod to a node. The observer sees an Update of "binding".
func (c *call) bind(binding *corev1.Binding) error {
	c.Verb = kube.Update
	if err := c.admit(c.review(admissionv1.Create, resource.Binding, binding, nil)); err != nil {
		return err
	}
	if binding.Target.Name == "" {
		return field.Required(field.NewPath("target", "name"), "")
	}
	refuse := func(format string, args ...any) error {
		return apierrors.NewConflict(corev1.Resource("pods/binding"), c.Key.Name, fmt.Errorf(format, args...))
	}
	_, err := retry(c, func(entry *store.Entry) (kube.Object, error) {
		if entry == nil {
			return nil, c.notFound()
		}
		pod := resource.ShallowCopy(entry.Object).(*corev1.Pod)
		pod.Annotations, pod.Status.Conditions = maps.Clone(pod.Annotations), slices.Clone(pod.Status.Conditions)
		switch {
		case binding.UID != "" && binding.UID != pod.UID:
			return nil, c.conflict("Precondition failed: UID in precondition: %s, UID in object meta: %s", binding.UID, pod.UID)
		case pod.DeletionTimestamp != nil:
			return nil, refuse("pod %s is being deleted, cannot be assigned to a host", pod.Name)
		case pod.Spec.NodeName != "":
			return nil, refuse("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
		case len(pod.Spec.SchedulingGates) > 0:
			return nil, refuse("pod %s has non-empty .spec.schedulingGates", pod.Name)
		}
		pod.Spec.NodeName = binding.Target.Name
		if c.server.Version().LabelsPodsWithTopology() {
			c.server.plugins.LabelWithTopology(pod)
		}
		for key, value := range binding.Annotations {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
		}
		setCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue})
		return c.commit(entry, pod)
	})
	return err
}

func setCondition(pod *corev1.Pod, condition corev1.PodCondition) {
	condition.LastTransitionTime = now()
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	if i < 0 {
		pod.Status.Conditions = append(pod.Status.Conditions, condition)
		return
	}
	if old := pod.Status.Conditions[i]; old.Status == condition.Status {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	pod.Status.Conditions[i] = condition
}

// evict deletes a pod if its disruption budget allows. The observer sees status
// updates to the budget and the pod, and then a Delete of "eviction".
func (c *call) evict(eviction *policyv1.Eviction) error {
	c.Verb = kube.Delete
	options := ptr.Deref(eviction.DeleteOptions, metav1.DeleteOptions{})
	c.dryRun = c.dryRun || len(options.DryRun) > 0
	if err := c.admit(c.review(admissionv1.Create, resource.Eviction, eviction, nil)); err != nil {
		return err
	}
	pod, ok := c.server.Get(c.Key).(*corev1.Pod)
	if !ok {
		return c.notFound()
	}
	if err := c.admitDelete(pod, options); err != nil {
		return err
	}
	if err := c.spendBudget(pod); err != nil {
		return err
	}
	_, err := retry(c, func(entry *store.Entry) (kube.Object, error) {
		if entry == nil {
			return nil, c.notFound()
		}
		pod := entry.Object.(*corev1.Pod).DeepCopy()
		setCondition(pod, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting",
		})
		return c.derive(kube.Update, c.Key, "status").commit(entry, pod)
	})
	if err != nil {
		return err
	}
	options.Preconditions = metav1.NewUIDPreconditions(string(pod.UID))
	_, _, err = c.delete(options)
	return err
}

var budgetKind = schema.GroupKind{Group: policyv1.GroupName, Kind: "PodDisruptionBudget"}

// spendBudget takes one disruption from the budget that guards a pod, if any.
func (c *call) spendBudget(pod *corev1.Pod) error {
	if podstatus.Finished(pod) || pod.Status.Phase == corev1.PodPending || pod.DeletionTimestamp != nil {
		return nil
	}
	budgets := slices.DeleteFunc(c.server.List(budgetKind, pod.Namespace), func(o kube.Object) bool {
		selector, err := metav1.LabelSelectorAsSelector(o.(*policyv1.PodDisruptionBudget).Spec.Selector)
		return err != nil || !selector.Matches(labels.Set(pod.Labels))
	})
	if len(budgets) == 0 {
		return nil
	}
	if len(budgets) > 1 {
		return wire.Failure(http.StatusInternalServerError, metav1.StatusReasonUnknown,
			"This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.")
	}
	spend := c.derive(kube.Update, kube.KeyOf(budgets[0]), "status")
	_, err := retry(spend, func(entry *store.Entry) (kube.Object, error) {
		if entry == nil {
			return nil, nil
		}
		budget := entry.Object.(*policyv1.PodDisruptionBudget).DeepCopy()
		if evictsFreely(budget, pod) {
			return nil, nil
		}
		if err := takeDisruption(budget, pod.Name); err != nil {
			return nil, err
		}
		return spend.commit(entry, budget)
	})
	return err
}

// evictsFreely tells whether a pod is unready, and its loss no concern of the budget's.
func evictsFreely(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	healthy := budget.Status.DesiredHealthy > 0 && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy
	return !ready && (healthy || ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow)
}

func takeDisruption(budget *policyv1.PodDisruptionBudget, pod string) error {
	refuse := func(retryAfter int, why string) error {
		err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retryAfter)
		err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: "The disruption budget " + budget.Name + " " + why}}
		return err
	}
	status := &budget.Status
	switch {
	case status.ObservedGeneration < budget.Generation:
		return refuse(10, "is still being processed by the server.")
	case status.DisruptionsAllowed < 0:
		return apierrors.NewForbidden(policyv1.Resource("poddisruptionbudget"), budget.Name, errors.New("pdb disruptions allowed is negative"))
	case status.DisruptionsAllowed == 0:
		return refuse(0, fmt.Sprintf("needs %d healthy pods and has %d currently", status.DesiredHealthy, status.CurrentHealthy))
	}
	status.DisruptionsAllowed--
	if status.DisruptionsAllowed == 0 {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse,
			Reason: policyv1.InsufficientPodsReason, ObservedGeneration: status.ObservedGeneration,
		})
	}
	if status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod] = now()
	return nil
}

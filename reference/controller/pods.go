package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/revision"
)

// Member is one pod's place in a group.
type Member struct {
	// Name is SET-GROUP-ROLE-ORDINAL. Since it is fixed, a create that is
	// repeated after a lost reply cannot make a second pod.
	Name           string
	Group, Ordinal int
	Revision       revision.Revision
	// Role is one of the revision's.
	Role *v1alpha1.Role
}

// membersOf lists a group's members in start order.
func membersOf(set *v1alpha1.GroupSet, group int, rev revision.Revision) []Member {
	var members []Member
	for i := range rev.Roles {
		role := &rev.Roles[i]
		for ordinal := range int(role.Size) {
			members = append(members, Member{podName(set, group, role, ordinal), group, ordinal, rev, role})
		}
	}
	return members
}

func podName(set *v1alpha1.GroupSet, group int, role *v1alpha1.Role, ordinal int) string {
	return fmt.Sprintf("%s-%d-%s-%d", set.Name, group, role.Name, ordinal)
}

func build(s *State, m Member) *corev1.Pod {
	template := m.Role.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: ownedMeta(s.Set, m.Name), Spec: template.Spec}
	maps.Copy(pod.Labels, template.Labels)
	pod.Labels[v1alpha1.GroupLabel] = strconv.Itoa(m.Group)
	pod.Labels[v1alpha1.RoleLabel] = m.Role.Name
	pod.Labels[v1alpha1.RevisionLabel] = m.Revision.Hash
	pod.Annotations = template.Annotations
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1alpha1.RolesAnnotation, describeRoles(m.Revision.Roles))
	for _, name := range revision.ClaimNames(m.Role) {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(m.Name, name)},
		}})
	}
	return pod
}

func describeRoles(roles []v1alpha1.Role) string {
	parts := make([]string, len(roles))
	for i := range roles {
		parts[i] = roles[i].Name + "=" + strconv.Itoa(int(roles[i].Size))
	}
	return strings.Join(parts, ",")
}

// groupSize reads from a pod how many members its group has. That needs no
// history, and holds for a group that is older than a change of size.
func groupSize(pod *corev1.Pod) int {
	total := 0
	for role := range strings.SplitSeq(pod.Annotations[v1alpha1.RolesAnnotation], ",") {
		_, size, _ := strings.Cut(role, "=")
		if n, err := strconv.Atoi(size); err == nil {
			total += n
		}
	}
	return max(total, 1)
}

// start creates members of one group. It stops at the first failure: if a name
// is taken, someone else is building this group, perhaps from another revision.
func (r *Reconciler) start(ctx context.Context, s *State, members []Member) error {
	for _, m := range members {
		pod := r.Build(s, m)
		placed, err := r.place(ctx, s.Set, m, pod)
		if err != nil {
			return err
		}
		if !placed {
			continue
		}
		if err := r.client.Create(ctx, pod); err != nil {
			if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
				r.events.Eventf(s.Set, nil, corev1.EventTypeWarning, "PodRefused", "Create", "%.900s", err.Error())
			}
			return fmt.Errorf("creating pod %s: %w", m.Name, err)
		}
	}
	return nil
}

// retire deletes a group's pods.
func (r *Reconciler) retire(ctx context.Context, set *v1alpha1.GroupSet, retirement Retirement) error {
	pods := retirement.Pods
	// A group that is down costs no budget, but it may have come up since the
	// read. So the pod that kept it down goes first, and only if it is unchanged.
	if i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return !serving(pod) }); i >= 0 {
		unchanged := client.Preconditions{UID: &pods[i].UID, ResourceVersion: &pods[i].ResourceVersion}
		if err := r.client.Delete(ctx, pods[i], unchanged); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting pod %s: %w", pods[i].Name, err)
		}
		pods = slices.Concat(pods[:i], pods[i+1:])
	}
	for _, pod := range pods {
		if err := r.delete(ctx, pod); err != nil {
			return fmt.Errorf("deleting pod %s: %w", pod.Name, err)
		}
	}
	r.events.Eventf(set, retirement.Pods[0], corev1.EventTypeNormal, string(retirement.Reason), "Delete",
		"Deleted the pods of group %d", retirement.Group)
	return nil
}

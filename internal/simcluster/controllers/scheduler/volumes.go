package scheduler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	storage "k8s.io/component-helpers/storage/volume"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
)

// findClaims sorts the pod's claims into bound and unbound, or says why no node
// could take the pod.
func (a *attempt) findClaims() (problem string) {
	for i := range a.pod.Spec.Volumes {
		v := &a.pod.Spec.Volumes[i]
		name := volume.ClaimName(a.pod, v)
		if name == "" || slices.ContainsFunc(a.unbound, func(c *corev1.PersistentVolumeClaim) bool { return c.Name == name }) {
			continue
		}
		a.waiters.Wait(kube.KeyOf(a.pod), typed.Claims.Key(a.pod.Namespace, name))
		claim := typed.Claims.Get(a.client, a.pod.Namespace, name)
		switch {
		case claim == nil && v.Ephemeral != nil:
			return fmt.Sprintf("waiting for ephemeral volume controller to create the persistentvolumeclaim %q", name)
		case claim == nil:
			return fmt.Sprintf("persistentvolumeclaim %q not found", name)
		case claim.DeletionTimestamp != nil:
			return fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		case v.Ephemeral != nil && ephemeral.VolumeIsForPod(a.pod, claim) != nil:
			return ephemeral.VolumeIsForPod(a.pod, claim).Error()
		case metav1.HasAnnotation(claim.ObjectMeta, storage.AnnBindCompleted):
			pv := typed.Volumes.Get(a.client, "", claim.Spec.VolumeName)
			if pv == nil {
				return fmt.Sprintf("persistentvolumeclaim %q bound to non-existent persistentvolume %q", name, claim.Spec.VolumeName)
			}
			a.bound = append(a.bound, pv)
		case claim.Spec.VolumeName == "" && volume.WaitsForConsumer(volume.ClassOf(a.client, claim)):
			a.unbound = append(a.unbound, claim)
		default:
			return "pod has unbound immediate PersistentVolumeClaims"
		}
	}
	return ""
}

func (a *attempt) exclusiveClaims() filter {
	var reasons []string
	for _, pv := range a.bound {
		if pv.Spec.ClaimRef == nil || !slices.Contains(pv.Spec.AccessModes, corev1.ReadWriteOncePod) {
			continue
		}
		for _, other := range a.placements.all {
			if other.pod.Namespace == a.pod.Namespace && slices.ContainsFunc(other.pod.Spec.Volumes, func(v corev1.Volume) bool {
				return volume.ClaimName(other.pod, &v) == pv.Spec.ClaimRef.Name
			}) {
				reasons = []string{"node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode"}
			}
		}
	}
	return func(*corev1.Node) []string { return reasons }
}

func (a *attempt) volumes(node *corev1.Node) []string {
	var reasons []string
	if slices.ContainsFunc(a.bound, func(pv *corev1.PersistentVolume) bool { return storage.CheckNodeAffinity(pv, node.Labels) != nil }) {
		reasons = append(reasons, a.version().Behaviour().VolumeConflict)
	}
	if _, ok := a.planVolumes(node); !ok {
		reasons = append(reasons, "node(s) didn't find available persistent volumes to bind")
	}
	if len(reasons) == 0 && slices.ContainsFunc(a.bound, func(pv *corev1.PersistentVolume) bool { return labelledElsewhere(pv, node) }) {
		reasons = append(reasons, "node(s) had no available volume zone")
	}
	return reasons
}

// labelledElsewhere reads the zone label, which volumes had before node
// affinity. It joins several zones with "__".
func labelledElsewhere(pv *corev1.PersistentVolume, node *corev1.Node) bool {
	zones, zone := pv.Labels[corev1.LabelTopologyZone], node.Labels[corev1.LabelTopologyZone]
	return zones != "" && zone != "" && !slices.Contains(strings.Split(zones, "__"), zone)
}

// planVolumes finds an existing volume for each unbound claim, or nil for one
// that is to be provisioned, if the pod runs on node.
func (a *attempt) planVolumes(node *corev1.Node) ([]*corev1.PersistentVolume, bool) {
	var plan []*corev1.PersistentVolume
	taken := map[string]*corev1.PersistentVolume{}
	for _, claim := range a.unbound {
		var match *corev1.PersistentVolume
		if selected, ok := claim.Annotations[storage.AnnSelectedNode]; !ok {
			match = a.free.Match(claim, node, taken, true)
		} else if selected != node.Name {
			return nil, false
		}
		if match != nil {
			taken[match.Name] = match
		} else if !volume.CanProvision(volume.ClassOf(a.client, claim), node) {
			return nil, false
		}
		plan = append(plan, match)
	}
	return plan, true
}

// requestVolumes leaves the rest to the volume controller, whose writes to the
// claims bring the pod back.
func (a *attempt) requestVolumes(ctx context.Context, node *corev1.Node) error {
	plan, _ := a.planVolumes(node)
	for i, pv := range plan {
		var err error
		switch claim := a.unbound[i]; {
		case pv != nil && !storage.IsVolumeBoundToClaim(pv, claim):
			if pv, _, err = storage.GetBindVolumeToClaim(pv, claim); err == nil {
				_, err = a.client.Update(ctx, pv)
			}
		case pv == nil && !metav1.HasAnnotation(claim.ObjectMeta, storage.AnnSelectedNode):
			_, err = typed.Update(ctx, a.client, claim, func(c *corev1.PersistentVolumeClaim) {
				metav1.SetMetaDataAnnotation(&c.ObjectMeta, storage.AnnSelectedNode, node.Name)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

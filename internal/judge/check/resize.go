package check

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// smallClaim is a claim that, at a rest, is smaller than an edit asked for. It is a candidate
// for missed-rollout.
type smallClaim struct {
	claim *corev1.PersistentVolumeClaim
	pod   *timeline.Life
	rest  int
}

// missedResizes finds the claims that an edit would have made larger in a fresh install.
func (j *judge) missedResizes(pod *timeline.Life, rest int) (found []violation) {
	view := j.view(pod, rest, rest)
	if len(view.Claims) == 0 {
		return nil
	}
	want := j.twinAt(rest).Under(pod.Root).Match(view)
	for _, volume := range slices.Sorted(maps.Keys(view.Claims)) {
		has := view.Claims[volume]
		if want == nil || has.Cmp(want.Claims[volume]) >= 0 {
			continue
		}
		claim, _ := j.claimOf(pod, volume, rest).At(rest).(*corev1.PersistentVolumeClaim)
		for _, e := range slices.Backward(j.EditsUpTo(rest)) {
			if pair := j.effect(e, j.SettingAt(e.At), pod.Root).Of(view); pair == nil || !slices.Contains(pair.Grown(), volume) {
				continue
			}
			if !resizeExcuses.excused(j, pod.Root, smallClaim{claim, pod, rest}) {
				wanted := want.Claims[volume]
				f := j.missed(pod, rest, e, "an edit never reached the claims; a fresh install has larger ones")
				f.Diff = []fieldpath.Change{{
					Path: fmt.Sprintf(".claims[%s].storage", volume),
					Old:  fieldpath.Value{Set: true, Text: has.String()}, New: fieldpath.Value{Set: true, Text: wanted.String()},
				}}
				found = append(found, f)
			}
			break
		}
	}
	return found
}

// cannotGrow is for a claim that the API server would not let anyone resize.
func (j *judge) cannotGrow(s smallClaim) bool {
	key := kube.Key{GroupKind: schema.GroupKind{Group: storagev1.GroupName, Kind: "StorageClass"}, Name: ptr.Deref(s.claim.Spec.StorageClassName, "")}
	class, _ := j.Object(key, s.rest).(*storagev1.StorageClass)
	return s.claim.Status.Phase != corev1.ClaimBound || class == nil || !ptr.Deref(class.AllowVolumeExpansion, false)
}

func (j *judge) resizeWaits(s smallClaim) bool { return !j.wholeAt(s.pod.Root, s.rest) }

// claimGrew is edited for a pod of which only a claim changes.
func (j *judge) claimGrew(d disruption) bool {
	return j.charge(d, func(_ *effect, pair *twin.Pair) bool { return pair != nil && len(pair.Grown()) > 0 })
}

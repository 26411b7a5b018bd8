package twin

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// stored is a Twin as JSON.
type stored struct {
	Restless, OperatorWrote bool
	Invalid                 []kube.Refusal
	Secrets                 []*corev1.Secret
	Services                []Service
	Families                []storedFamily
}

type storedFamily struct {
	Root       kube.Key
	Pods       []*Pod
	Spec       fieldpath.Fields
	Unfinished bool
}

// MarshalJSON gives all of the twin, with the values of its Secrets.
func (t *Twin) MarshalJSON() ([]byte, error) {
	s := stored{Restless: t.Restless, OperatorWrote: t.OperatorWrote, Invalid: t.Invalid, Secrets: t.Secrets, Services: t.Services}
	for root, family := range t.families {
		s.Families = append(s.Families, storedFamily{root, family.Pods, family.Spec, family.Unfinished})
	}
	return json.Marshal(s)
}

// UnmarshalJSON reads what MarshalJSON gave.
func (t *Twin) UnmarshalJSON(data []byte) error {
	var s stored
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*t = Twin{Restless: s.Restless, OperatorWrote: s.OperatorWrote, Invalid: s.Invalid, Secrets: s.Secrets, Services: s.Services, families: map[kube.Key]*Family{}}
	for _, f := range s.Families {
		family := &Family{Spec: f.Spec, Unfinished: f.Unfinished, byName: map[types.NamespacedName]*Pod{}}
		for _, p := range f.Pods {
			family.add(p, p.Stable)
		}
		t.families[f.Root] = family
	}
	return nil
}

package twin

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Like makes a twin from one install. What a second would have shown to vary is taken from
// a model: a twin of other inputs, under the same release. It returns nil if the model has
// nothing to say of some pod.
func Like(model *Twin, install history.History) *Twin {
	t, err := read(install)
	if err != nil || model.Restless || !model.HasPods() {
		return nil
	}
	for root, family := range t.families {
		for _, p := range family.Pods {
			known := model.counterpart(root, p)
			if known == nil {
				return nil
			}
			p.Stable, p.Volatile = known.Stable, known.Volatile.Clone()
		}
		family.condense()
	}
	return t
}

// counterpart returns the pod that shows how another varies from install to install, or nil.
func (t *Twin) counterpart(root kube.Key, p *Pod) *Pod {
	if t.repeats() {
		return &Pod{Stable: true, Volatile: sets.New[string]()}
	}
	siblings := slices.DeleteFunc(slices.Clone(t.Under(root).Pods), func(o *Pod) bool { return o.Workload != p.Workload })
	known := nearest(siblings, p.Pod)
	if known == nil {
		return nil
	}
	// If a volatile field is missing, its very path may vary.
	for path := range known.Volatile {
		if !p.Fields.At(path).Set {
			return nil
		}
	}
	return known
}

package check

import (
	"math"

	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/twin"
)

// sizes returns the least and the most pods that a group has in the twins of the
// inputs between two moments.
func (j *judge) sizes(g group, from, to int) (least, most int) {
	least = math.MaxInt
	for _, inputs := range j.InputsBetween(from, to) {
		sizes := j.groupSizes(j.twin(j.SettingAt(to), inputs).Under(g.root), g.root)
		if size, ok := sizes[g.name]; ok {
			least, most = min(least, size), max(most, size)
			continue
		}
		for _, size := range sizes {
			least, most = min(least, size), max(most, size)
		}
	}
	return min(least, most), most
}

// groupSizes is empty unless the family is up.
func (j *judge) groupSizes(family *twin.Family, root kube.Key) map[string]int {
	sizes, known := j.familySizes[family]
	if !known && len(family.Pods) > 0 {
		if family.Up() {
			sizes = family.Sizes(j.declaration(root).GroupLabel)
		}
		j.familySizes[family] = sizes
	}
	return sizes
}

// fullSize returns how many members a group that was built between two moments needs
// to be whole. A twin that is stuck shows only that it takes more than got up there.
func (j *judge) fullSize(g group, from, to int) int {
	_, full := j.sizes(g, from, to)
	if full == 0 {
		_, full = j.sizes(g, 0, to)
	}
	label := j.declaration(g.root).GroupLabel
	for _, inputs := range j.InputsBetween(from, to) {
		t := j.twin(j.SettingAt(to), inputs)
		family := t.Under(g.root)
		if !t.Stunted() && j.groupSizes(family, g.root) != nil {
			continue
		}
		sizes, up := family.Sizes(label), map[string]int{}
		for _, p := range family.Pods {
			if p.Up() {
				up[p.Object.Labels[label]] += p.Count
			}
		}
		for name, size := range sizes {
			if (name == g.name || sizes[g.name] == 0) && (t.Stunted() || up[name] < size) {
				full = max(full, size, up[name]+1)
			}
		}
	}
	return full
}

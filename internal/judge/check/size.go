package check

import (
	"math"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/judge/twin"
)

// sizes returns the least and the most pods that a group has in the twins of the
// inputs between two moments.
func (j *judge) sizes(g group, from, to int) (least, most int) {
	least = math.MaxInt
	for _, t := range j.twinsOfGroup(g, from, to) {
		sizes := j.groupSizes(t.Under(g.root), g.root)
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

// fullSize returns how many members a group that was built between two moments is
// known to need.
func (j *judge) fullSize(g group, from, to int) int {
	_, full := j.sizes(g, from, to)
	if full == 0 {
		_, full = j.sizes(g, 0, to)
	}
	return full
}

// suspectedSize returns how many it may need, by the twins that got stuck. Those show
// only that it takes more members than came up there.
func (j *judge) suspectedSize(g group, from, to int) (suspected int) {
	label := j.declaration(g.root).GroupLabel
	for _, t := range j.twinsOfGroup(g, from, to) {
		family := t.Under(g.root)
		sizes := family.Sizes(label)
		for name, size := range sizes {
			// A surge group is in no twin, and may be like any.
			if name != g.name && sizes[g.name] > 0 {
				continue
			}
			up := family.Count(func(p *twin.Pod) bool { return p.Up() && p.Object.Labels[label] == name })
			if t.Incomplete() || up < size {
				suspected = max(suspected, size, up+1)
			}
		}
	}
	return suspected
}

package history

import (
	"cmp"
	"slices"
)

// InStoredOrder returns a history that was gathered from several watches with its
// writes in the order of their resource versions. Any other event comes after each write
// that is no newer than the newest resource version known by then.
func (h History) InStoredOrder() History {
	type placed struct {
		Event
		resourceVersion uint64
		follows         int
	}
	var known uint64
	all := make([]placed, len(h))
	for i, e := range h {
		switch fact := e.Fact.(type) {
		case Write:
			known = max(known, fact.ResourceVersion)
			all[i] = placed{e, fact.ResourceVersion, 0}
			continue
		case Delivery:
			known = max(known, fact.ResourceVersion)
		}
		all[i] = placed{e, known, 1}
	}
	slices.SortStableFunc(all, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.resourceVersion, b.resourceVersion), a.follows-b.follows)
	})
	ordered := make(History, len(h))
	for i, p := range slices.Backward(all) {
		ordered[i] = p.Event
		if i+1 < len(h) {
			ordered[i].At = min(p.At, ordered[i+1].At)
		}
	}
	return ordered
}

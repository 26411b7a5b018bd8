package check

import (
	"math"
	"slices"
	"sort"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

// budget remembers what the versions of a top-level object allow.
type budget struct {
	// edits has the versions that may have changed that, and floors is by their moment.
	edits  map[*timeline.Life][]timeline.Version
	floors map[int]floor
}

// floor is how many units must stay available, of how many.
type floor struct{ least, replicas int }

// hasBudget tells whether a top-level object ever set its declared budget.
func (j *judge) hasBudget(root kube.Key) bool {
	d := j.declaration(root)
	for _, life := range j.Named(root) {
		for _, v := range life.Versions {
			_, most := d.MaxUnavailable.Number(v.Object, 0)
			_, least := d.MinAvailable.Number(v.Object, 0)
			if most || least {
				return true
			}
		}
	}
	return false
}

// floorAt goes by the most generous version that the actor may have been going by.
func (s *availability) floorAt(root *timeline.Life, at int, known knowledge) (lowest floor) {
	versions := root.Between(s.LastRest(at), at)
	first := versions[sort.Search(len(versions)-1, func(i int) bool { return !s.knew(known, versions[i+1].At, at) })]
	lowest = s.floorOf(first)
	for _, v := range s.editsOf(root) {
		if v.At > first.At && v.At <= at && s.floorOf(v).least <= lowest.least {
			lowest = s.floorOf(v)
		}
	}
	return lowest
}

// editsOf leaves out the writes of status, but for a DaemonSet, whose size is there.
func (s *availability) editsOf(root *timeline.Life) []timeline.Version {
	if s.edits[root] == nil {
		s.edits[root] = slices.DeleteFunc(slices.Clone(root.Versions), func(v timeline.Version) bool {
			return !s.WriteAt(v.At).Substantial() && root.Key.Kind != "DaemonSet"
		})
	}
	return s.edits[root]
}

func (s *availability) floorOf(v timeline.Version) floor {
	f, known := s.floors[v.At]
	if known {
		return f
	}
	f.replicas = s.replicas(v)
	if n, set := s.MaxUnavailable.Number(v.Object, f.replicas); set {
		f.least = f.replicas - int(math.Ceil(n))
	}
	if n, set := s.MinAvailable.Number(v.Object, f.replicas); set {
		f.least = max(f.least, min(int(n), f.replicas))
	}
	s.floors[v.At] = f
	return f
}

func (s *availability) replicas(v timeline.Version) int {
	if n, set := s.Replicas.Number(v.Object, 0); set {
		return int(n)
	}
	family := s.twinAt(v.At).Under(s.root)
	if s.GroupLabel != "" {
		return len(family.Sizes(s.GroupLabel))
	}
	return family.Len()
}

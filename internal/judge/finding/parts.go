package finding

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Split returns the findings that were merged into this one, or else itself.
func (f Finding) Split() []Finding {
	if len(f.Parts) == 0 {
		return []Finding{f}
	}
	return f.Parts
}

// Join merges some of a finding's parts again. The first gives the summary and the write.
func Join(parts []Finding) Finding {
	whole := parts[0]
	whole.Objects, whole.Pods, whole.Diff, whole.Parts = nil, nil, nil, parts
	objects, pods, paths := sets.New[string](), sets.New[string](), sets.New[string]()
	for _, part := range parts {
		whole.Objects = appendUnseen(whole.Objects, objects, part.Objects)
		whole.Pods = appendUnseen(whole.Pods, pods, part.Pods)
		for _, c := range part.Diff {
			if !paths.Has(c.Path) {
				paths.Insert(c.Path)
				whole.Diff = append(whole.Diff, c)
			}
		}
	}
	whole.Along = slices.DeleteFunc(slices.Clone(whole.Along), func(c Change) bool { return paths.Has(c.Path) })
	return whole
}

func appendUnseen(names []string, seen sets.Set[string], more []string) []string {
	for _, name := range more {
		if !seen.Has(name) {
			seen.Insert(name)
			names = append(names, name)
		}
	}
	return names
}

package shrink

import (
	"slices"
	"strconv"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// essential has the keys without which a step or a manifest is refused, or means
// something else. No run is spent on finding that out.
var essential = []string{
	"apiVersion", "kind", "name", "namespace", "image", "containers", "spec", "mountPath",
	"object", "json", "op", "path", "from", "value", "seed", "version", "watch", "by", "verb", "resource", "uid", "template",
}

// trimValues cuts within steps: objects, their fields, a patch's operations, and
// a fault's options.
func (s *shrinker) trimValues() {
	for i := range s.best.Steps {
		for n := len(s.best.Steps[i].Objects()) - 1; n >= 0; n-- {
			if objects := s.best.Steps[i].Objects(); len(objects) > 1 {
				step := s.best.Steps[i]
				step.Value = draft.Apply(slices.Delete(objects, n, n+1)...).Value
				s.try(s.best.Replace(i, i+1, step))
			}
		}
		for _, o := range s.best.Steps[i].Objects() {
			s.trim(manifest{s, i, draft.Ref(o)}, nil)
		}
		if _, ok := s.best.Steps[i].Value.(tree.Map); ok && s.best.Steps[i].Kind != "apply" {
			s.trim(stepValue{s, i}, nil)
		}
	}
}

// place is a value in the best scenario.
type place interface {
	get() tree.Map
	// change tries the scenario with a path given another value, or removed if
	// that is nil.
	change(path tree.Path, value any) bool
}

// trim works from the top down, so that one run can take a whole branch.
func (s *shrinker) trim(p place, path tree.Path) {
	switch value := tree.Get(p.get(), path...).(type) {
	case tree.Map:
		for _, key := range tree.Keys(value) {
			keep := slices.Contains(essential, key) || len(path) == 0 && key == "metadata"
			if keep || !p.change(path.To(key), nil) {
				s.trim(p, path.To(key))
			}
		}
	case tree.List:
		// Of a long list that has to stay, it is the length that matters.
		const long = 16
		for i := len(value) - 1; i >= 0 && len(value) < long; i-- {
			if len(tree.As[tree.List](p.get(), path...)) == 1 || !p.change(path.At(i), nil) {
				s.trim(p, path.At(i))
			}
		}
	case int64:
		const small = 8
		for n := int64(1); n < value && value < small && path.Last() != "seed" && !p.change(path, n); {
			n++
		}
	}
}

func changed(o tree.Map, path tree.Path, value any) tree.Map {
	o = tree.Clone(o)
	if value == nil {
		tree.Remove(o, path)
	} else {
		tree.Set(o, path, value)
	}
	return o
}

// stepValue is what follows a step's kind.
type stepValue struct {
	*shrinker
	index int
}

func (v stepValue) get() tree.Map { return tree.As[tree.Map](v.best.Steps[v.index].Value) }

func (v stepValue) change(path tree.Path, value any) bool {
	step := v.best.Steps[v.index]
	// What a patch writes may be a value that the user gave.
	written := tree.FromPointer(tree.As[string](step.Value, path[:min(len(path), 2)].To("path")...))
	if len(path) > 2 && path[0] == "json" && path[2] == "value" {
		before := tree.Map{}
		tree.Set(before, written, tree.Clone(tree.Get(step.Value, path[:3]...)))
		if !v.Allows(before, changed(before, written.To(path[3:]...), value)) {
			return false
		}
	}
	step.Value = changed(v.get(), path, value)
	return v.try(v.best.Replace(v.index, v.index+1, step))
}

// manifest is an object that a step applies.
type manifest struct {
	*shrinker
	index int
	ref   string
}

func (m manifest) get() tree.Map {
	objects := m.best.Steps[m.index].Objects()
	return objects[slices.IndexFunc(objects, func(o tree.Map) bool { return draft.Ref(o) == m.ref })]
}

// change keeps the later steps in line: they apply the object with the same
// change, and their patches find what they are after.
func (m manifest) change(path tree.Path, value any) bool {
	o := m.get()
	if !m.Allows(o, changed(o, path, value)) {
		return false
	}
	d := m.best.Replace(0, 0)
	for i := m.index; i < len(d.Steps); i++ {
		step := &d.Steps[i]
		if objects := step.Objects(); objects != nil {
			for n, applied := range objects {
				if draft.Ref(applied) == m.ref && tree.Get(applied, path...) != nil {
					objects[n] = changed(applied, path, value)
				}
			}
			step.Value = draft.Apply(objects...).Value
		} else if value == nil && step.Field("object") == m.ref && step.Patch() != nil {
			step.Value = tree.Map{"object": m.ref, "json": rebased(step.Patch(), path)}
		}
	}
	return m.try(d)
}

// rebased returns a patch for an object that has lost a path.
func rebased(patch tree.List, lost tree.Path) tree.List {
	kept := tree.List{}
	for _, op := range tree.Clone(patch) {
		path := tree.FromPointer(tree.As[string](op, "path"))
		n := len(lost)
		if len(path) >= n && slices.Equal(path[:n-1], lost[:n-1]) {
			item, err := strconv.Atoi(path[n-1])
			gone, isItem := strconv.Atoi(lost[n-1])
			switch {
			case path[n-1] == lost[n-1] && (len(path) > n || isItem == nil || tree.As[string](op, "op") != "add"):
				continue
			case err == nil && isItem == nil && item > gone:
				path[n-1] = strconv.Itoa(item - 1)
				tree.As[tree.Map](op)["path"] = path.Pointer()
			}
		}
		kept = append(kept, op)
	}
	return kept
}

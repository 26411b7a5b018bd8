package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/replicas"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/search/draft"
)

// sites returns the paths in an object's spec, outside pod specs: those that are
// set, and those that its schema offers beside them.
func (s *story) sites(o tree.Map) (set, unset []tree.Path) {
	tree.Walk(o["spec"], func(inSpec tree.Path, value any) bool {
		path := tree.Path{"spec"}.To(inSpec...)
		// A workload's selector cannot change, and must match its template.
		if isPodSpec(value) || isPodSpec(tree.Get(value, "spec")) || path.Last() == "selector" {
			return false
		}
		if len(inSpec) > 0 {
			set = append(set, path)
		}
		if at := s.schemaAt(o, path); at != nil {
			for _, name := range tree.Keys(at.Properties) {
				if tree.Get(value, name) == nil && !isServers(name) {
					unset = append(unset, path.To(name))
				}
			}
		}
		return true
	})
	return set, unset
}

// editField adds, changes, removes or reorders something that the schema has.
func (s *story) editField(o tree.Map) {
	set, unset := s.sites(o)
	if len(unset) > 0 && (len(set) == 0 || s.OneIn(2)) {
		s.fill(o, choice.Of(s.Stream, unset...))
		return
	}
	if len(set) == 0 {
		return
	}
	path := choice.Of(s.Stream, set...)
	parent := s.schemaAt(o, path.Parent())
	switch value := tree.Get(o, path...).(type) {
	case tree.List:
		s.editList(o, path, value)
	case tree.Map:
		if at := s.schemaAt(o, path); at != nil && at.AdditionalProperties != nil {
			s.fill(o, path.To(s.word()))
		} else if mayRemove(parent, o, path) {
			tree.Remove(o, path)
		}
	default:
		if s.OneIn(4) && mayRemove(parent, o, path) {
			tree.Remove(o, path)
		} else {
			s.fill(o, path)
		}
	}
}

func mayRemove(parent *schema, o tree.Map, path tree.Path) bool {
	if siblings, inList := tree.Get(o, path.Parent()...).(tree.List); inList {
		return len(siblings) > 1
	}
	return parent != nil && !slices.Contains(parent.Required, path.Last())
}

// fill gives a path a value. That is near the one that it has, if that is a large number, and its
// opposite if it is a word that has one.
func (s *story) fill(o tree.Map, path tree.Path) {
	const small = 8
	old := tree.Get(o, path...)
	at := cmp.Or(s.schemaAt(o, path), inferred(old))
	if n, ok := old.(int64); ok && n > small {
		tree.Set(o, path, within(n+choice.Of[int64](s.Stream, 1, -1), at))
	} else if word := opposite(tree.As[string](old)); word != "" && len(at.Enum) == 0 {
		tree.Set(o, path, word)
	} else if value := s.value(path.Last(), at, 1); value != nil {
		tree.Set(o, path, value)
	}
}

// opposites are words of settings that no schema describes. An operator that reads one most
// likely knows the other, and a made-up word would mean nothing to it.
var opposites = [][2]string{
	{"true", "false"}, {"on", "off"}, {"yes", "no"}, {"enabled", "disabled"}, {"info", "debug"}, {"small", "large"}, {"low", "high"},
}

// opposite is empty for any other word.
func opposite(word string) string {
	for _, pair := range opposites {
		if i := slices.Index(pair[:], word); i >= 0 {
			return pair[1-i]
		}
	}
	return ""
}

func (s *story) editList(o tree.Map, path tree.Path, list tree.List) {
	switch what := s.Pick(3); {
	case len(list) == 0:
		s.fill(o, path)
	case what == 0 || len(list) == 1:
		if item := s.sibling(list, path.Last(), s.schemaAt(o, path.At(0))); item != nil {
			tree.Append(o, path, item)
		}
	case what == 1:
		tree.Remove(o, path.At(s.Pick(len(list))))
	default:
		s.reorder(list)
	}
}

func (s *story) reorder(list tree.List) {
	if len(list) > 1 {
		i := 1 + s.Pick(len(list)-1)
		list[0], list[i] = list[i], list[0]
	}
}

// sibling returns a new item for a list: a copy of one under another name, if
// they have names.
func (s *story) sibling(list tree.List, name string, of *schema) any {
	model, _ := tree.Clone(choice.Of(s.Stream, list...)).(tree.Map)
	for _, key := range tree.Keys(model) {
		if _, isText := model[key].(string); isText && strings.HasSuffix(strings.ToLower(key), "name") && !reference.MatchString(key) {
			model[key] = s.word()
			if slices.ContainsFunc(list, func(item any) bool { return tree.Get(item, key) == model[key] }) {
				return nil
			}
			return model
		}
	}
	return s.value(strings.TrimSuffix(name, "s"), of, 1)
}

// declared returns the paths that the checks read in an object, other than its
// count of replicas. What they say decides what is right, so they are worth more
// edits than other fields.
func (s *story) declared(o tree.Map) (paths []tree.Path) {
	d := s.declarationOf(o)
	for _, value := range []declare.Value{d.MaxUnavailable, d.MinAvailable, d.Hold, d.Suspended, d.RevisionLimit} {
		for _, text := range value.Paths() {
			pattern, _ := tree.ParsePattern(text) // Declarations are validated.
			if pattern[0] == "spec" {
				paths = append(paths, pattern.Expand(o)...)
			}
		}
	}
	return slices.DeleteFunc(paths, func(p tree.Path) bool { return !s.accepts(o, p) })
}

func (s *story) declarationOf(o tree.Map) declare.Declaration {
	return declare.For(draft.GroupKind(o), s.config.Declarations)
}

func (s *story) editDeclared(o tree.Map) {
	if paths := s.declared(o); len(paths) > 0 {
		s.fill(o, choice.Of(s.Stream, paths...))
	}
}

func (s *story) setDeclared() {
	for _, o := range s.subjects() {
		for _, path := range s.declared(o) {
			if s.OneIn(2) {
				s.change(s.object(draft.Ref(o)), func(s *story, o tree.Map) { s.fill(o, path) })
			}
		}
	}
}

// counts returns the numbers in an object that seem to say how many pods it has.
func (s *story) counts(o tree.Map) (paths []tree.Path) {
	for _, count := range replicas.For(s.declarationOf(o), s.release.kinds[typeOf(o)].definition).All(o) {
		paths = append(paths, count.Path)
	}
	return paths
}

// reduce mostly lowers the samples' counts, and now and then leaves out a part
// that has pods: few bugs need many, and a run's cost grows with them.
func (s *story) reduce() {
	if s.OneIn(10) {
		return
	}
	for _, o := range s.subjects() {
		if s.OneIn(3) {
			s.change(o, (*story).dropPart)
		}
		for _, path := range s.counts(s.object(draft.Ref(o))) {
			most := int64(1)
			if len(path) == 2 {
				most = choice.Of[int64](s.Stream, 2, 2, 2, 2, 3, 1)
			}
			s.limit(draft.Ref(o), path, most)
		}
	}
}

func (s *story) dropPart(o tree.Map) {
	specs := podSpecs(o)
	if len(specs) < 2 {
		return
	}
	for path := choice.Of(s.Stream, specs...); len(path) > 0; path = path.Parent() {
		if len(tree.As[tree.List](o, path.Parent()...)) > 1 {
			tree.Remove(o, path)
			return
		}
	}
}

func (s *story) limit(ref string, path tree.Path, most int64) {
	if s.KeepsCounts {
		return
	}
	s.change(s.object(ref), func(s *story, o tree.Map) {
		tree.Set(o, path, within(min(tree.As[int64](o, path...), most), s.schemaAt(o, path)))
	})
}

func (s *story) scale() {
	s.withSubject(func(o tree.Map) {
		n, paths := choice.Of[int64](s.Stream, 3, 1, 2, 4, 0), s.counts(o)
		if path := s.release.kinds[typeOf(o)].replicas; path != nil && (len(paths) == 0 || s.OneIn(2)) {
			step := draft.Step{Kind: "scale", Value: tree.Map{"object": draft.Ref(o), "replicas": within(n, s.schemaAt(o, path))}}
			if s.Allows(o, s.edited(o, step)) {
				s.add(step)
			}
		} else if len(paths) > 0 {
			path := choice.Of(s.Stream, paths...)
			s.change(o, func(s *story, o tree.Map) { tree.Set(o, path, within(n, s.schemaAt(o, path))) })
		}
	})
}

func (s *story) revert() {
	s.withSubject(func(o tree.Map) {
		if past := s.past[draft.Ref(o)]; len(past) > 0 {
			s.write(o, past[len(past)-1-s.Pick(len(past))])
		}
	})
}

package generate

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
)

// rule keeps the built-in edits away from a path. Only its generator, if it has
// one, writes there.
type rule struct {
	tree.Pattern
	generate func(*rand.Rand) any
}

func (s *Space) readRules() error {
	c := s.config
	for _, path := range slices.Concat(c.Exclude, tree.Keys(c.Pin), tree.Keys(c.Generators)) {
		pattern, err := tree.ParsePattern(path)
		if err != nil {
			return err
		}
		value, pinned := c.Pin[path]
		if _, err := json.Marshal(value); err != nil {
			return fmt.Errorf("the value pinned at %s: %w", path, err)
		}
		fits := false
		for _, o := range s.sampleSubjects() {
			if err = s.check(pattern, o); err != nil {
				continue
			}
			fits = true
			for _, p := range pattern.Expand(o) {
				if pinned {
					tree.Set(o, p, tree.From(value))
				}
			}
		}
		if !fits {
			return fmt.Errorf("%s fits no sample: %w", path, err)
		}
		s.rules = append(s.rules, rule{pattern, c.Generators[path]})
	}
	return nil
}

// check fails if an object's schema has no place for a pattern.
func (s *Space) check(pattern tree.Pattern, o tree.Map) error {
	at := s.newest().kinds[typeOf(o)].schema
	for i, key := range pattern {
		if keepsUnknown(at) || key == tree.Descent {
			return nil
		}
		where := typeOf(o).kind + tree.Path(pattern[:i]).String()
		if at.Type != "object" && at.Type != "array" {
			return fmt.Errorf("%s has no fields; write a key with dots in brackets, as in .metadata.labels[example.com/team]", where)
		}
		if len(at.Properties) > 0 && key != tree.Wildcard && child(at, key) == nil {
			return fmt.Errorf("in %s, %w", where, strict.Unknown("field", key, tree.Keys(at.Properties)))
		}
		at = child(at, key)
	}
	return nil
}

// Allows tells whether an object may be changed so. Items may come, go and move,
// as long as the same values are found at the user's paths.
func (s *Space) Allows(before, after tree.Map) bool {
	return !slices.ContainsFunc(s.rules, func(r rule) bool { return !r.values(before).Equal(r.values(after)) })
}

func (r rule) values(o tree.Map) sets.Set[string] {
	values := sets.New[string]()
	for _, path := range r.Expand(o) {
		if value := tree.Get(o, path...); value != nil {
			values.Insert(fmt.Sprint(value))
		}
	}
	return values
}

// custom has one of the user's generators write to an object.
func (s *story) custom(o tree.Map) {
	rules := slices.DeleteFunc(slices.Clone(s.rules), func(r rule) bool {
		return r.generate == nil || s.check(r.Pattern, o) != nil || len(r.Expand(o)) == 0
	})
	if len(rules) == 0 {
		return
	}
	r := choice.Of(s.Stream, rules...)
	path := choice.Of(s.Stream, r.Expand(o)...)
	if value := tree.From(r.generate(rand.New(rand.NewPCG(s.seed(), 0)))); value != nil {
		tree.Set(o, path, value)
	} else {
		tree.Remove(o, path)
	}
}

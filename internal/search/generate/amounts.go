package generate

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
)

// zeroField writes a zero or an empty value, which a Go struct may not tell from an absent one.
func (s *story) zeroField(o tree.Map) {
	if paths := s.zeroSites(o); len(paths) > 0 {
		path := choice.Of(s.Stream, paths...)
		tree.Set(o, path, s.zeroAt(o, path))
	}
}

// zeroAbsentNumbers leaves out those that then seem to count pods, since with no pods the others
// would show nothing.
func (s *story) zeroAbsentNumbers(o tree.Map) {
	for _, path := range s.zeroSites(o) {
		if tree.Get(o, path...) != nil || s.zeroAt(o, path) != int64(0) {
			continue
		}
		zeroed := tree.Clone(o)
		tree.Set(zeroed, path, int64(0))
		if !slices.ContainsFunc(s.counts(zeroed), func(count tree.Path) bool { return slices.Equal(count, path) }) {
			tree.Set(o, path, int64(0))
		}
	}
}

// zeroSites returns the paths that could have a zero, and do not.
func (s *story) zeroSites(o tree.Map) []tree.Path {
	set, unset := s.sites(o)
	paths := slices.Concat(set, unset)
	for _, path := range unset {
		if at := s.schemaAt(o, path); at != nil && !hasFields(at, "containers") && len(at.Required) == 0 {
			for _, name := range tree.Keys(at.Properties) {
				paths = append(paths, path.To(name))
			}
		}
	}
	return slices.DeleteFunc(paths, func(path tree.Path) bool {
		zero := s.zeroAt(o, path)
		return zero == nil || reflect.DeepEqual(zero, tree.Get(o, path...)) || isServers(path.Last())
	})
}

func (s *story) zeroAt(o tree.Map, path tree.Path) any {
	return zeroOf(cmp.Or(s.schemaAt(o, path), inferred(tree.Get(o, path...))))
}

// zeroOf returns nil if a schema is likely to refuse its type's zero.
func zeroOf(of *schema) any {
	switch {
	case of == nil || len(of.Enum) > 0 || of.Pattern != "" || of.Format == "date-time" || of.MinLength != nil || of.MinItems != nil || len(of.Required) > 0:
	case of.Type == "integer" && within(0, of) == 0:
		return int64(0)
	case of.Type == "boolean":
		return false
	case of.Type == "string":
		return ""
	case of.Type == "array":
		return tree.List{}
	case of.Type == "object":
		return tree.Map{}
	}
	return nil
}

var (
	storageField = regexp.MustCompile(`(?i)storage|persist|volume|claim|disk`)
	sizeField    = regexp.MustCompile(`(?i)^(storage|capacity|\w*size(Gi|GiB|GB|Mi|MB)?)$`)
)

// claimSizes returns the paths in an object that seem to say how large its claims are.
func claimSizes(o tree.Map) (paths []tree.Path) {
	tree.Walk(o["spec"], func(inSpec tree.Path, value any) bool {
		if larger(value) != nil && sizeField.MatchString(inSpec.Last()) && storageField.MatchString(inSpec.String()) {
			paths = append(paths, tree.Path{"spec"}.To(inSpec...))
		}
		return !isPodSpec(value)
	})
	return paths
}

// larger doubles a number or a quantity, and returns nil for anything else.
func larger(value any) any {
	switch value := value.(type) {
	case int64:
		return 2 * value
	case string:
		if amount, err := resource.ParseQuantity(value); err == nil {
			amount.Add(amount.DeepCopy())
			return amount.String()
		}
	}
	return nil
}

func (s *story) needClaims(o tree.Map) {
	if len(claimSizes(o)) == 0 {
		s.addClaims(o)
	}
}

func (s *story) growClaims(o tree.Map) {
	if paths := claimSizes(o); len(paths) > 0 {
		path := choice.Of(s.Stream, paths...)
		tree.Set(o, path, larger(tree.Get(o, path...)))
	}
}

// editTwice makes one write of two edits, which an operator has to roll out as one.
func (s *story) editTwice(o tree.Map) {
	s.newImages(o)
	if len(podSpecs(o)) > 0 && s.OneIn(2) {
		s.editTemplate(o)
	} else {
		s.editField(o)
	}
}

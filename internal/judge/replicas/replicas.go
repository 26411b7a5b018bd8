// Package replicas finds the field of an object that says how many pods it has.
// It goes by the user's declaration, then by the CRD's scale subresource, then by
// what installs of the object show, and last by the field's name.
package replicas

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

// Finder knows what is stated about one kind's count.
type Finder struct {
	// stated has the declared paths, and then the scale subresource's.
	stated []string
	// offered is a field at the top of the spec that is named as a count, if the CRD has one.
	offered string
}

// For returns the finder for a kind. The definition is nil if the kind is built in.
func For(d declare.Declaration, definition *apiextensionsv1.CustomResourceDefinitionVersion) Finder {
	f := Finder{stated: d.Replicas.Paths()}
	if definition != nil && definition.Subresources != nil && definition.Subresources.Scale != nil {
		f.stated = append(f.stated, definition.Subresources.Scale.SpecReplicasPath)
	}
	if definition != nil && definition.Schema != nil && definition.Schema.OpenAPIV3Schema != nil {
		fields := definition.Schema.OpenAPIV3Schema.Properties["spec"].Properties
		for _, name := range []string{"replicaCount", "instances", "replicas"} {
			if fields[name].Type == "integer" {
				f.offered = name
			}
		}
	}
	return f
}

// Count is a field, and the number in it.
type Count struct {
	Path tree.Path
	N    int64
}

// Main returns the count that matters most in an object. installed has the number of
// pods in each workload of an install of it, if there is one to go by.
func (f Finder) Main(object tree.Map, installed []int) (Count, bool) {
	if stated := f.statedIn(object); len(stated) > 0 {
		return stated[0], true
	}
	// An operator takes its own default for a count that is left out.
	if f.offered != "" && tree.Get(object, "spec", f.offered) == nil && len(installed) == 1 {
		return Count{tree.Path{"spec", f.offered}, int64(installed[0])}, true
	}
	numbers := numbersIn(object)
	shown := func(c Count) bool { return slices.Contains(installed, int(c.N)) }
	for _, fits := range []func(Count) bool{
		func(c Count) bool { return shown(c) && mayBeCount(c.Path.Last()) },
		// Many a setting is 1, so a lone pod shows nothing.
		func(c Count) bool { return shown(c) && c.N > 1 },
		func(c Count) bool { return isCountName(c.Path.Last()) },
		func(c Count) bool { return len(c.Path) == 2 && mayBeCount(c.Path.Last()) },
	} {
		if i := slices.IndexFunc(numbers, fits); i >= 0 {
			return numbers[i], true
		}
	}
	return Count{}, false
}

// All returns every field of an object that may be a count: the stated ones, and those
// with a likely name.
func (f Finder) All(object tree.Map) []Count {
	stated := f.statedIn(object)
	return slices.DeleteFunc(numbersIn(object), func(c Count) bool {
		isStated := slices.ContainsFunc(stated, func(s Count) bool { return slices.Equal(s.Path, c.Path) })
		return !isStated && !mayBeCount(c.Path.Last())
	})
}

// Change is an edit of a number after which a fresh install has more or fewer pods.
type Change struct {
	// Path is written as findings show it.
	Path string
	// Mirrored is set if some workload had as many pods as the old number, and has as
	// many as the new.
	Mirrored bool
}

// Scales tells whether a change to an object is of a count of replicas. The size of a
// group also adds pods, but its members may have to restart to learn of each other.
func (f Finder) Scales(object tree.Map, c Change) bool {
	if slices.Contains(f.stated, c.Path) || c.Mirrored {
		return true
	}
	main, found := f.Main(object, nil)
	if !found || main.Path.String() == c.Path {
		return true
	}
	return isCountName(c.Path[strings.LastIndex(c.Path, ".")+1:])
}

// Largest returns the most pods that one field of an object plainly asks for.
func Largest(object tree.Map) (largest int64) {
	for _, c := range numbersIn(object) {
		if isCountName(c.Path.Last()) {
			largest = max(largest, c.N)
		}
	}
	return largest
}

func (f Finder) statedIn(object tree.Map) (counts []Count) {
	for _, text := range f.stated {
		// A path with a filter can be read, but names no one field to write.
		pattern, err := tree.ParsePattern(text)
		if err != nil {
			continue
		}
		for _, path := range pattern.Expand(object) {
			if n, ok := tree.Get(object, path...).(int64); ok && path[0] == "spec" {
				counts = append(counts, Count{path, n})
			}
		}
	}
	return counts
}

// numbersIn returns the whole numbers in an object's spec, outermost first. It leaves
// out bounds, such as maxReplicas, and whatever is in a pod's spec.
func numbersIn(object tree.Map) (numbers []Count) {
	tree.Walk(object["spec"], func(inSpec tree.Path, value any) bool {
		path := tree.Path{"spec"}.To(inSpec...)
		if n, ok := value.(int64); ok && !bound.MatchString(path.Last()) {
			numbers = append(numbers, Count{path, n})
		}
		return len(inSpec) == 0 || tree.Get(value, "containers") == nil
	})
	slices.SortStableFunc(numbers, func(a, b Count) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	return numbers
}

var (
	bound = regexp.MustCompile(`^(min|max)`)
	// A name of the first sort always counts pods. One of the second may well count
	// gigabytes or connections.
	isCountName = regexp.MustCompile(`^(replicas|instances|replicaCount)$|[a-z]Replicas$`).MatchString
	mayBeCount  = regexp.MustCompile(`^(replicas|instances|size|count|members|nodes)$|[a-z](Replicas|Count)$`).MatchString
)

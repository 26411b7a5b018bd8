package resource

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/lru"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Set is every type that a server knows at one moment. It is immutable.
type Set struct {
	Version         kinds.Version
	builtin, custom *index
	definitions     map[string]*crd.Definition
}

type index struct {
	types      []*Type
	byResource map[schema.GroupVersionResource]*Type
	byKind     map[schema.GroupKind][]*Type
	byGoType   map[reflect.Type]*Type
}

// builtins maps a kinds.Version to its *index.
var builtins sync.Map

// NewSet returns the built-in types of a Kubernetes version.
func NewSet(v kinds.Version) *Set { return newSet(v, nil) }

// WithVersion returns the same definitions in another Kubernetes version.
func (s *Set) WithVersion(v kinds.Version) *Set { return newSet(v, s.definitions) }

// WithDefinition returns s with the named definition replaced, or, if d is
// nil, removed.
func (s *Set) WithDefinition(name string, d *crd.Definition) *Set {
	definitions := map[string]*crd.Definition{}
	maps.Copy(definitions, s.definitions)
	definitions[name] = d
	if d == nil {
		delete(definitions, name)
	}
	return newSet(s.Version, definitions)
}

// recentSets lets the runs of a scenario share their sets, and what is made from those.
var recentSets = lru.New(64)

func newSet(v kinds.Version, definitions map[string]*crd.Definition) *Set {
	names, key := slices.Sorted(maps.Keys(definitions)), v.String()
	for _, name := range names {
		key += fmt.Sprintf(" %p", definitions[name])
	}
	return remember(recentSets, key, func() *Set {
		builtin, ok := builtins.Load(v)
		if !ok {
			builtin, _ = builtins.LoadOrStore(v, newIndex(builtinTypes(v)))
		}
		var custom []*Type
		for _, name := range names {
			custom = append(custom, customTypes(definitions[name], v)...)
		}
		return &Set{Version: v, builtin: builtin.(*index), custom: newIndex(custom), definitions: definitions}
	})
}

func builtinTypes(v kinds.Version) (types []*Type) {
	families := map[schema.GroupKind][]*Type{}
	for _, k := range append(slices.Clone(kinds.For(v)), crd.Kind) {
		t := Builtin(k)
		types = append(types, t)
		family := k.GroupKind()
		if family.Kind == "Event" {
			family.Group = ""
		}
		families[family] = append(families[family], t)
	}
	for _, family := range families {
		// The core group, then the most mature version, can hold the most.
		storage := slices.MinFunc(family, func(a, b *Type) int {
			return cmp.Or(cmp.Compare(a.Group, b.Group), version.CompareKubeAwareVersionStrings(b.Version, a.Version))
		})
		relate(family, storage)
	}
	return append(types, computedTypes()...)
}

func customTypes(d *crd.Definition, v kinds.Version) (types []*Type) {
	for _, custom := range d.Versions {
		types = append(types, &Type{Kind: custom.Kind(v), Custom: custom})
	}
	relate(types, types[slices.Index(d.Versions, d.Storage)])
	return types
}

func relate(family []*Type, storage *Type) {
	for _, t := range family {
		t.Storage, t.Equivalents = storage, family
	}
}

func newIndex(types []*Type) *index {
	x := &index{
		types:      types,
		byResource: map[schema.GroupVersionResource]*Type{},
		byKind:     map[schema.GroupKind][]*Type{},
		byGoType:   map[reflect.Type]*Type{},
	}
	for _, t := range types {
		x.byResource[t.GVR()] = t
		if t.Computed() {
			continue
		}
		x.byKind[t.GroupKind()] = append(x.byKind[t.GroupKind()], t)
		x.byGoType[t.goType] = t
	}
	return x
}

// All returns every type, the built-in ones first.
func (s *Set) All() []*Type { return slices.Concat(s.builtin.types, s.custom.types) }

// Definition returns the definition of that name, or nil.
func (s *Set) Definition(name string) *crd.Definition { return s.definitions[name] }

// ForResource returns the type that is served at a path, or nil.
func (s *Set) ForResource(gvr schema.GroupVersionResource) *Type {
	if t := cmp.Or(s.builtin.byResource[gvr], s.custom.byResource[gvr]); t != nil && t.Served() {
		return t
	}
	return nil
}

func (s *Set) versions(kind schema.GroupKind) []*Type {
	if types, ok := s.builtin.byKind[kind]; ok {
		return types
	}
	return s.custom.byKind[kind]
}

// ForKind returns the type as which a kind is stored, or nil.
func (s *Set) ForKind(kind schema.GroupKind) *Type {
	if types := s.versions(kind); len(types) > 0 {
		return types[0].Storage
	}
	return nil
}

// ForObject returns the type of an object, served or not, or nil.
func (s *Set) ForObject(o kube.Object) *Type {
	u, ok := o.(*unstructured.Unstructured)
	if !ok {
		return s.builtin.byGoType[reflect.TypeOf(o).Elem()]
	}
	gvk := u.GroupVersionKind()
	for _, t := range s.versions(gvk.GroupKind()) {
		if t.Version == gvk.Version {
			return t
		}
	}
	return nil
}

package resource

import (
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/applyconfigurations"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/crd"
)

// hasSchema is false for the two kinds that client-go has no schema for.
func (t *Type) hasSchema() bool { return t != Scale && t.GroupKind() != crd.GroupKind }

// merger returns the schema by which t's objects are compared and merged.
func (t *Type) merger() managedfields.TypeConverter {
	switch {
	case t.Custom != nil:
		return t.Custom.Definition.Merger
	case !t.hasSchema():
		return managedfields.NewDeducedTypeConverter()
	}
	return builtinMerger()
}

// listKeys has the names of the fields that are the key of some list.
type listKeys struct {
	all sets.Set[string]
	// byItem has them by the name that the schema gives to the type of a list's items.
	byItem map[string]sets.Set[string]
}

// of returns the fields that may be the key in a list of some Go type.
func (k *listKeys) of(item reflect.Type) sets.Set[string] {
	if item.Kind() == reflect.Struct {
		if keys := k.byItem[layoutOf(item).model]; len(keys) > 0 {
			return keys
		}
	}
	return k.all
}

// keysByMerger maps a merger to its *listKeys.
var keysByMerger sync.Map

func (t *Type) listKeys() *listKeys {
	if known, ok := keysByMerger.Load(t.merger()); ok {
		return known.(*listKeys)
	}
	keys := &listKeys{sets.New[string](), map[string]sets.Set[string]{}}
	var collect func(schema.Atom)
	collect = func(atom schema.Atom) {
		if atom.List != nil {
			keys.all.Insert(atom.Keys...)
			if item := atom.List.ElementType.NamedType; item != nil {
				keys.byItem[*item] = keys.byItem[*item].Union(sets.New(atom.Keys...))
			}
			collect(atom.List.ElementType.Inlined)
		}
		if atom.Map != nil {
			collect(atom.Map.ElementType.Inlined)
			for _, field := range atom.Fields {
				collect(field.Type.Inlined)
			}
		}
	}
	// If even this does not fit, no write will, and the keys are not needed.
	if empty, err := t.merger().ObjectToTyped(t.New()); err == nil {
		for i := range empty.Schema().Types {
			collect(empty.Schema().Types[i].Atom)
		}
		keysByMerger.Store(t.merger(), keys)
	}
	return keys
}

var builtinMerger = sync.OnceValue(func() *trustingMerger {
	return &trustingMerger{TypeConverter: applyconfigurations.NewTypeConverter(Scheme)}
})

// trustingMerger does not check a Go struct against the schema that was made
// from it. That check is a third of the cost of a write.
type trustingMerger struct {
	managedfields.TypeConverter
	// empties maps a kind to the *typed.TypedValue of an empty object, which
	// knows the kind's place in the schema.
	empties sync.Map
}

func (m *trustingMerger) ObjectToTyped(o runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	if _, loose := o.(runtime.Unstructured); loose || !slices.Contains(options, typed.AllowDuplicates) {
		return m.TypeConverter.ObjectToTyped(o, options...)
	}
	kind := o.GetObjectKind().GroupVersionKind()
	known, ok := m.empties.Load(kind)
	if !ok {
		blank := &unstructured.Unstructured{}
		blank.SetGroupVersionKind(kind)
		empty, err := m.TypeConverter.ObjectToTyped(blank)
		if err != nil {
			return nil, err
		}
		known, _ = m.empties.LoadOrStore(kind, empty)
	}
	content, err := value.NewValueReflect(o)
	if err != nil {
		return nil, err
	}
	empty := known.(*typed.TypedValue)
	return typed.AsTypedUnvalidated(content, empty.Schema(), empty.TypeRef()), nil //nolint:staticcheck // Deprecated for values that may not fit.
}

package resource

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/rollcheck/rollcheck/internal/apiserver/crd"
)

// merger returns the schema by which t's objects are compared and merged.
func (t *Type) merger() managedfields.TypeConverter {
	switch {
	case t.Custom != nil:
		return t.Custom.Definition.Merger
	case t == Scale || t.GroupKind() == crd.GroupKind:
		// client-go has no schema for these two.
		return managedfields.NewDeducedTypeConverter()
	}
	return builtinMerger()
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

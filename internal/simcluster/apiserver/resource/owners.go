package resource

import (
	"encoding/json"
	"maps"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// A custom resource holds its field sets as decoded JSON, which its own accessors
// encode or decode at every call. These remember both directions. Nothing edits a
// field set in place, so objects can share one.
var encodedFields, decodedFields = lru.New(256), lru.New(256)

// ownersOf is GetManagedFields.
func ownersOf(o kube.Object) []metav1.ManagedFieldsEntry {
	u, ok := o.(*unstructured.Unstructured)
	if !ok {
		return o.GetManagedFields()
	}
	entries := tree.As[tree.List](u.Object, "metadata", "managedFields")
	if len(entries) == 0 {
		return o.GetManagedFields()
	}
	owners := make([]metav1.ManagedFieldsEntry, len(entries))
	for i, entry := range entries {
		text := func(key string) string { return tree.As[string](entry, key) }
		owners[i] = metav1.ManagedFieldsEntry{
			Manager: text("manager"), Operation: metav1.ManagedFieldsOperationType(text("operation")),
			APIVersion: text("apiVersion"), FieldsType: text("fieldsType"), Subresource: text("subresource"),
		}
		if at, err := time.Parse(time.RFC3339, text("time")); err == nil {
			owners[i].Time = &metav1.Time{Time: at.Local()}
		}
		if fields := tree.As[tree.Map](entry, "fieldsV1"); fields != nil {
			owners[i].FieldsV1 = encode(fields)
		}
	}
	return owners
}

// encode knows a field set by its address. What it remembers has the set too, so that no
// other can come to have that address.
func encode(fields tree.Map) *metav1.FieldsV1 {
	type encoding struct {
		of   tree.Map
		text *metav1.FieldsV1
	}
	return remember(encodedFields, reflect.ValueOf(fields).Pointer(), func() encoding {
		data, _ := json.Marshal(fields) // It came from JSON.
		return encoding{fields, metav1.NewFieldsV1(string(data))}
	}).text
}

// setOwners is SetManagedFields, for owners that the field manager gave.
func setOwners(o kube.Object, owners []metav1.ManagedFieldsEntry) {
	u, ok := o.(*unstructured.Unstructured)
	if !ok || len(owners) == 0 {
		o.SetManagedFields(owners)
		return
	}
	entries := make(tree.List, len(owners))
	for i, e := range owners {
		entry := tree.Map{
			"manager": e.Manager, "operation": string(e.Operation), "apiVersion": e.APIVersion, "fieldsType": e.FieldsType, "subresource": e.Subresource,
		}
		maps.DeleteFunc(entry, func(_ string, value any) bool { return value == "" })
		if e.Time != nil {
			entry["time"] = e.Time.ToUnstructured()
		}
		entry["fieldsV1"] = remember(decodedFields, e.FieldsV1.GetRawString(), func() any { return tree.From(e.FieldsV1) })
		entries[i] = entry
	}
	tree.Set(u.Object, tree.Path{"metadata", "managedFields"}, entries)
}

func remember[T any](cache *lru.Cache, key lru.Key, compute func() T) T {
	known, ok := cache.Get(key)
	if !ok {
		known = compute()
		cache.Add(key, known)
	}
	return known.(T)
}

// sameOwner compares all but the fields and the time.
func sameOwner(a, b metav1.ManagedFieldsEntry) bool {
	a.Time, a.FieldsV1, b.Time, b.FieldsV1 = nil, nil, nil, nil
	return a == b
}

func sameFields(a, b metav1.ManagedFieldsEntry) bool {
	return sameOwner(a, b) && (a.FieldsV1 == b.FieldsV1 || a.FieldsV1.GetRawString() == b.FieldsV1.GetRawString())
}

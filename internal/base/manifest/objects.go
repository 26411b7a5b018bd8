package manifest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// FromJSON returns the objects in one value: an object, an array or a List.
func FromJSON(data []byte) ([]*unstructured.Unstructured, error) {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return nil, err
	}
	return open(value)
}

func open(value any) ([]*unstructured.Unstructured, error) {
	if deeper(value, strict.MaxDepth) {
		return nil, strict.ErrDeep
	}
	return appendObjects(nil, value, nil)
}

func deeper(value any, limit int) bool {
	switch value := value.(type) {
	case []any:
		return limit == 0 || slices.ContainsFunc(value, func(item any) bool { return deeper(item, limit-1) })
	case map[string]any:
		for _, field := range value {
			if limit == 0 || deeper(field, limit-1) {
				return true
			}
		}
	}
	return false
}

// appendObjects is given the list that the value is an item of, if any.
func appendObjects(objects []*unstructured.Unstructured, value any, list *unstructured.Unstructured) (_ []*unstructured.Unstructured, err error) {
	switch value := value.(type) {
	case nil:
		return objects, nil
	case []any:
		for i, item := range value {
			if objects, err = appendObjects(objects, item, list); err != nil && len(value) > 1 {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
		}
		return objects, err
	case map[string]any:
		o := &unstructured.Unstructured{Object: value}
		// The items of a PodList, straight from the API, do not say that they are pods.
		if list != nil && o.GetKind() == "" && o.GetAPIVersion() == "" {
			o.SetGroupVersionKind(list.GroupVersionKind().GroupVersion().WithKind(strings.TrimSuffix(list.GetKind(), "List")))
		}
		if o.GetName() == "" && o.GetGenerateName() != "" {
			o.SetName(generatedName(o))
		}
		emptyList := strings.HasSuffix(o.GetKind(), "List") && value["items"] == nil
		isList := o.IsList() || emptyList
		switch {
		case o.GetName() == "" && isList:
			return appendObjects(objects, value["items"], o)
		case o.GetAPIVersion() == "" || o.GetKind() == "":
			return nil, errors.New("an object needs apiVersion and kind")
		case o.GetName() == "":
			return nil, fmt.Errorf("this %s needs metadata.name", o.GetKind())
		}
		if o.GetKind() == "Secret" && o.GetAPIVersion() == "v1" {
			if err := CheckSecret(value); err != nil {
				return nil, fmt.Errorf("in Secret %s, %w", o.GetName(), err)
			}
		}
		return append(objects, o), nil
	}
	// It is not quoted, since a line that has slipped out of a Secret looks like this.
	return nil, errors.New("this is a lone value, and not a Kubernetes object")
}

// generatedName stands for the name that an API server would make up. It follows from the
// object, so that every run and every twin has the same. A Secret's values play no part.
func generatedName(o *unstructured.Unstructured) string {
	const longestPrefix = 58
	text, _ := json.Marshal([]any{o.Object["metadata"], o.Object["spec"]}) // It came from JSON.
	suffix := fmt.Sprintf("%x", sha256.Sum256(text))
	return fmt.Sprintf("%.*s%.5s", longestPrefix, o.GetGenerateName(), suffix)
}

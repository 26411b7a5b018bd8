// Package fieldpath reads objects by path, and flattens them to paths so that
// they can be compared field by field.
package fieldpath

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// Content returns an object as JSON would have it. The caller must not change
// it, since an unstructured object's is its own.
func Content(o runtime.Object) map[string]any {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	if err != nil {
		panic(fmt.Sprintf("a stored %T has no JSON form: %v", o, err))
	}
	return content
}

// Validate checks a path that a user wrote. tree.Pattern has the syntax.
func Validate(path string) error {
	_, err := tree.ParsePattern(path)
	return err
}

// ValidateCover checks a path for Covers, which has no object to apply a filter to.
func ValidateCover(path string) error {
	pattern, err := tree.ParsePattern(path)
	if err == nil && slices.ContainsFunc(pattern, tree.IsSelector) {
		return fmt.Errorf("the path %q selects items by what a finding does not show; name them, as in [app], or write [*]", path)
	}
	return err
}

// Covers tells whether a path that a user wrote leads to a field of a diff, or to
// something that the field is in.
func Covers(written, field string) bool {
	pattern, err := tree.ParsePattern(written)
	keys, fieldErr := tree.ParsePattern(field)
	if err != nil || fieldErr != nil {
		// A key may have characters that no path can.
		return Under(field, written)
	}
	return leadsTo(pattern, keys)
}

func leadsTo(pattern, keys tree.Pattern) bool {
	switch {
	case len(pattern) == 0:
		return true
	case len(keys) == 0:
		return false
	case pattern[0] == tree.Descent:
		return leadsTo(pattern[1:], keys) || leadsTo(pattern, keys[1:])
	case pattern[0] == tree.Wildcard, pattern[0] == keys[0]:
		return leadsTo(pattern[1:], keys[1:])
	}
	return false
}

// Get returns the value at a path: nil if there is none, and a list if there
// are several.
func Get(content map[string]any, path string) any {
	pattern, err := tree.ParsePattern(path)
	if err != nil {
		return nil
	}
	var values []any
	for _, at := range pattern.Expand(content) {
		if value := tree.Get(content, at...); value != nil {
			values = append(values, value)
		}
	}
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	return values
}

// Text writes a value as a person would: a string bare, anything else as JSON.
func Text(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}

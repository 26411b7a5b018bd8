// Package fieldpath reads objects by path, and flattens them to paths so that
// they can be compared field by field.
package fieldpath

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/jsonpath"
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

// Validate checks a path: a kubectl JSONPath without its braces.
func Validate(path string) error {
	_, err := parse(path)
	return err
}

func parse(path string) (*jsonpath.JSONPath, error) {
	if !strings.HasPrefix(path, ".") {
		return nil, fmt.Errorf("the path %q must start with a dot, as .spec.replicas does", path)
	}
	p := jsonpath.New(path).AllowMissingKeys(true)
	if err := p.Parse("{" + path + "}"); err != nil {
		return nil, fmt.Errorf("the path %q is not a JSONPath: %w", path, err)
	}
	return p, nil
}

// Get returns the value at a path: nil if there is none, and a list if there
// are several.
func Get(content map[string]any, path string) any {
	p, err := parse(path)
	if err != nil {
		return nil
	}
	// An index past the end, or into what is no list, is an error: no value.
	results, _ := p.FindResults(content)
	var values []any
	for _, result := range results {
		for _, v := range result {
			values = append(values, v.Interface())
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

package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rollcheck/rollcheck/e2e/generate"
)

// absent stands for a field that one side lacks, which null does not.
const absent = "<absent>"

// diff gives a line for each path at which two JSON values differ.
func diff(path string, actual, simulated any) (lines []string) {
	switch a := actual.(type) {
	case generate.Object:
		s, ok := simulated.(generate.Object)
		if !ok {
			break
		}
		both := maps.Clone(a)
		maps.Copy(both, s)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			lines = append(lines, diff(path+"."+key, valueOf(a, key), valueOf(s, key))...)
		}
		return lines
	case []any:
		s, ok := simulated.([]any)
		if !ok || len(a) != len(s) {
			break
		}
		for i := range a {
			lines = append(lines, diff(fmt.Sprintf("%s[%d]", path, i), a[i], s[i])...)
		}
		return lines
	}
	if reflect.DeepEqual(actual, simulated) {
		return nil
	}
	return []string{fmt.Sprintf("%s: real %s, simulated %s", path, show(actual), show(simulated))}
}

func valueOf(o generate.Object, key string) any {
	if v, ok := o[key]; ok {
		return v
	}
	return absent
}

func show(v any) string {
	if text, ok := v.(string); ok && len(text) > 0 && text[0] == '<' {
		return text
	}
	text, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

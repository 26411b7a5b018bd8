package fieldpath

import (
	"fmt"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Refine narrows a change to the parts of its value that differ: the elements of a
// list, the fields of JSON that is held in a string, or the lines of a text. Each part's
// path lies under the change's own. A change that has no parts is returned as it is.
func Refine(c Change) []Change {
	parts := partsOf(c)
	if len(parts) == 0 {
		return []Change{c}
	}
	var refined []Change
	for _, part := range parts {
		refined = append(refined, Refine(part)...)
	}
	return refined
}

func partsOf(c Change) []Change {
	if !c.Old.Set || !c.New.Set {
		return nil
	}
	if before, after, ok := decodeBoth[map[string]any](c, "{"); ok {
		old, now := Fields{}, Fields{}
		old.Add(c.Path, before)
		now.Add(c.Path, after)
		return Diff(old, now)
	}
	if before, after, ok := decodeBoth[[]any](c, "["); ok {
		return align(texts(before), texts(after), func(i int) string { return fmt.Sprintf("%s[%d]", c.Path, i) })
	}
	before, after := lines(c.Old.Text), lines(c.New.Text)
	if len(before) > 1 || len(after) > 1 {
		return align(before, after, func(i int) string { return fmt.Sprintf("%s[line %d]", c.Path, i+1) })
	}
	return nil
}

// decodeBoth reads both sides of a change as JSON that starts with a bracket. An empty
// value has no parts to compare.
func decodeBoth[T any](c Change, bracket string) (before, after T, ok bool) {
	decode := func(text string, into *T) bool {
		return len(text) > len(empty) && strings.HasPrefix(text, bracket) && kjson.Unmarshal([]byte(text), into) == nil
	}
	ok = decode(c.Old.Text, &before) && decode(c.New.Text, &after)
	return before, after, ok
}

func texts(values []any) (all []string) {
	for _, value := range values {
		all = append(all, Text(value))
	}
	return all
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// align pairs the items that differ. An item's path has its new index, or its old one if
// it was removed.
func align(before, after []string, path func(index int) string) (changes []Change) {
	for _, op := range difflib.NewMatcher(before, after).GetOpCodes() {
		if op.Tag == 'e' {
			continue
		}
		for i, k := op.I1, op.J1; i < op.I2 || k < op.J2; i, k = i+1, k+1 {
			c := Change{Path: path(i)}
			if i < op.I2 {
				c.Old = Value{before[i], true}
			}
			if k < op.J2 {
				c.Path, c.New = path(k), Value{after[k], true}
			}
			changes = append(changes, c)
		}
	}
	return changes
}

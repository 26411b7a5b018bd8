package fieldpath

import (
	"slices"
	"strconv"
	"strings"
)

// Fields is a value flattened: each leaf's path, such as
// .spec.containers[app].image, and its Text.
type Fields map[string]string

// Order ends the path of the leaf that gives the order of a list's names.
const Order = "[order]"

const empty = "{}"

// Flatten returns the fields of an object's content.
func Flatten(content map[string]any) Fields {
	f := Fields{}
	f.Add("", content)
	return f
}

// Add flattens a value under a path. Items that have distinct names are filed
// by them, so that inserting one leaves the others' paths alone.
func (f Fields) Add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		if len(value) == 0 {
			f[path] = empty
		}
		for name, child := range value {
			f.Add(Child(path, name), child)
		}
	case []any:
		f.addList(path, value)
	case int64:
		f[path] = strconv.FormatInt(value, 10)
	default:
		f[path] = Text(value)
	}
}

// Child is the path of a field or map key.
func Child(path, name string) string {
	if strings.ContainsAny(name, "./[] ") {
		return path + "[" + name + "]"
	}
	return path + "." + name
}

func (f Fields) addList(path string, items []any) {
	if len(items) == 0 {
		return
	}
	if _, nested := items[0].(map[string]any); !nested {
		f[path] = Text(items)
		return
	}
	names := namesOf(items, "mountPath")
	if names == nil {
		names = namesOf(items, "name")
	}
	if len(names) > 1 {
		f[path+Order] = strings.Join(names, ", ")
	}
	for i, item := range items {
		if names != nil {
			f.Add(path+"["+names[i]+"]", item)
		} else {
			f.Add(path+"["+strconv.Itoa(i)+"]", item)
		}
	}
}

// namesOf returns each item's key, or nil unless all have distinct ones.
func namesOf(items []any, key string) (names []string) {
	seen := map[string]bool{"": true}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		name, _ := fields[key].(string)
		if seen[name] {
			return nil
		}
		seen[name] = true
		names = append(names, name)
	}
	return names
}

// Value is a leaf's text, or its absence.
type Value struct {
	Text string
	Set  bool
}

// At returns the value at a path.
func (f Fields) At(path string) Value {
	text, set := f[path]
	return Value{text, set}
}

// Change is a leaf that differs.
type Change struct {
	Path     string
	Old, New Value
}

// Diff returns the leaves that differ, by path.
func Diff(before, after Fields) (changes []Change) {
	for path, text := range before {
		if now := after.At(path); now != (Value{text, true}) {
			changes = append(changes, Change{path, Value{text, true}, now})
		}
	}
	for path, text := range after {
		if _, had := before[path]; !had {
			changes = append(changes, Change{Path: path, New: Value{text, true}})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	all := slices.Clone(changes)
	return slices.DeleteFunc(changes, func(c Change) bool { return c.merelyResized() || c.merelyEmptied(all) })
}

// merelyEmptied is true of an empty object that stands in for fields that came
// or went, which have changes of their own.
func (c Change) merelyEmptied(all []Change) bool {
	return (c.Old.Text == empty || c.New.Text == empty) &&
		slices.ContainsFunc(all, func(o Change) bool { return o.Path != c.Path && Under(o.Path, c.Path) })
}

// merelyResized is true of an Order that differs only by items that came or
// went, which have changes of their own.
func (c Change) merelyResized() bool {
	if !strings.HasSuffix(c.Path, Order) {
		return false
	}
	before, after := strings.Split(c.Old.Text, ", "), strings.Split(c.New.Text, ", ")
	shared := func(names, with []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(with, name) })
	}
	return slices.Equal(shared(before, after), shared(after, before))
}

// Under tells whether a path is parent, or lies below it.
func Under(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

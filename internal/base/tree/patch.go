package tree

import (
	"slices"
)

// Diff returns a JSON Patch from one value to another. It writes fields with
// "add", which does not care whether a server has since defaulted them.
func Diff(before, after Map) List { return diff(nil, before, after) }

func diff(path Path, before, after any) (patch List) {
	if Equal(before, after) {
		return nil
	}
	switch b := before.(type) {
	case Map:
		a, ok := after.(Map)
		if !ok {
			break
		}
		for _, key := range Keys(b) {
			if _, kept := a[key]; !kept {
				patch = append(patch, Map{"op": "remove", "path": path.To(key).Pointer()})
			}
		}
		for _, key := range Keys(a) {
			patch = append(patch, diff(path.To(key), b[key], a[key])...)
		}
		return patch
	case List:
		if a, ok := after.(List); ok {
			patch = diffLists(path, b, a)
			if patch != nil {
				return patch
			}
		}
	}
	return List{Map{"op": "add", "path": path.Pointer(), "value": Clone(after)}}
}

// diffLists returns nil if the list is best written whole.
func diffLists(path Path, before, after List) (patch List) {
	first := 0
	for first < min(len(before), len(after)) && Equal(before[first], after[first]) {
		first++
	}
	for from := first; from < len(before); from++ {
		rest := slices.Delete(slices.Clone(before), from, from+1)
		switch {
		case Equal(rest, after):
			return List{Map{"op": "remove", "path": path.At(from).Pointer()}}
		case Equal(slices.Insert(rest, first, before[from]), after):
			return List{Map{"op": "move", "from": path.At(from).Pointer(), "path": path.At(first).Pointer()}}
		}
	}
	if len(after) < len(before) {
		return nil
	}
	for i := first; i < len(before); i++ {
		if As[Map](before[i]) == nil || As[Map](after[i]) == nil {
			return nil
		}
		patch = append(patch, diff(path.At(i), before[i], after[i])...)
	}
	for _, item := range after[len(before):] {
		patch = append(patch, Map{"op": "add", "path": path.To("-").Pointer(), "value": Clone(item)})
	}
	return patch
}

// Patched returns a copy of a value with a patch of Diff's applied, as far as it
// fits.
func Patched(value Map, patch List) Map {
	value = Clone(value)
	for _, op := range patch {
		path := FromPointer(As[string](op, "path"))
		switch As[string](op, "op") {
		case "add":
			Set(value, path, Clone(Get(op, "value")))
		case "remove":
			Remove(value, path)
		case "move":
			from := FromPointer(As[string](op, "from"))
			item := Get(value, from...)
			if i, ok := index(path.Last(), len(As[List](value, path.Parent()...))); ok && item != nil {
				Remove(value, from)
				Set(value, path.Parent(), slices.Insert(As[List](value, path.Parent()...), i, item))
			}
		}
	}
	return value
}

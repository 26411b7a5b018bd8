package build

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// TypeChanges says how the types of a pod template differ between two versions of the libraries.
type TypeChanges struct {
	// Gained and Lost have fields of the types that both versions have, as PodSpec.Resources.
	Gained, Lost []string
	// Recoded has the fields whose JSON tag changed, with both tags.
	Recoded []string
}

// structs has each field's JSON tag, by the names of its struct and of itself.
type structs map[string]map[string]string

func compareTypes(beforeFolders, afterFolders []string) (changes TypeChanges, err error) {
	before, err := podTypes(beforeFolders)
	if err != nil {
		return changes, err
	}
	after, err := podTypes(afterFolders)
	if err != nil {
		return changes, err
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		old, now := before[name], after[name]
		for _, field := range slices.Sorted(maps.Keys(now)) {
			tag, had := old[field]
			if !had {
				changes.Gained = append(changes.Gained, name+"."+field)
			} else if tag != now[field] {
				changes.Recoded = append(changes.Recoded, fmt.Sprintf("%s.%s from %q to %q", name, field, tag, now[field]))
			}
		}
		for _, field := range slices.Sorted(maps.Keys(old)) {
			if _, has := now[field]; !has && now != nil {
				changes.Lost = append(changes.Lost, name+"."+field)
			}
		}
	}
	return changes, nil
}

// podTypes returns the structs that a PodTemplateSpec is made of, among those of some packages.
// A name that two of them have stands for the first one's.
func podTypes(folders []string) (structs, error) {
	declared := map[string]*ast.StructType{}
	for _, folder := range slices.Backward(folders) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(folder, "types.go"), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			if fields, ok := spec.Type.(*ast.StructType); ok {
				declared[spec.Name.Name] = fields
			}
		}
	}
	reached := structs{}
	reached.add("PodTemplateSpec", declared)
	return reached, nil
}

func (s structs) add(name string, declared map[string]*ast.StructType) {
	if declared[name] == nil || s[name] != nil {
		return
	}
	s[name] = map[string]string{}
	for _, field := range declared[name].Fields.List {
		// An embedded field is called after its type, which is the last name in it.
		var fieldName, tag string
		for node := range ast.Preorder(field.Type) {
			if typeName, ok := node.(*ast.Ident); ok {
				fieldName = typeName.Name
				s.add(typeName.Name, declared)
			}
		}
		if len(field.Names) > 0 {
			fieldName = field.Names[0].Name
		}
		if field.Tag != nil {
			tag = reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json")
		}
		// An embedded struct is encoded inline whether or not its tag says so.
		s[name][fieldName] = strings.TrimSuffix(tag, ",inline")
	}
}

package tree

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/util/jsonpath"
)

// Pattern is a path as users write it, in declarations, waivers, expectations and
// --exclude. It is kubectl's JSONPath without the braces, and also takes the names in
// brackets that findings show:
//
//	.spec.replicas
//	.spec.roles[*].size                      every item, or every value of a map
//	.spec.roles[0].size                      by index; [-1] is the last
//	.spec.containers[app].image              the item whose name, or mountPath, is app
//	.spec.containers[?(@.name=="app")].image
//	.metadata.labels[example.com/team]       or .metadata.labels.example\.com/team
type Pattern Path

// The keys of a Pattern that stand for many.
const (
	Wildcard = "*"
	// Descent is a value and everything in it.
	Descent = ".."
)

var (
	dottedKey    = regexp.MustCompile(`^\.((?:\\.|[^\s.,\[\]$@{}\\])+)`)
	bracketedKey = regexp.MustCompile(`^\[(\?\(.*?\)|[^\]]+)\]`)
	escaped      = regexp.MustCompile(`\\(.)`)
	quotedKey    = regexp.MustCompile(`^'([^']*)'$|^"([^"]*)"$`)
	// selector is a filter, a slice or a union of indexes, which the JSONPath library applies.
	selector = regexp.MustCompile(`^\?\(.*\)$|^[-\d ]*[:,][-\d:, ]*$`)
	// nameFilter is the filter that says the same as a name in brackets.
	nameFilter = regexp.MustCompile(`^\?\(@\.name *== *["']([^"']*[^"'\d][^"']*)["']\)$`)
)

// ParsePattern reads a path.
func ParsePattern(text string) (Pattern, error) {
	if !strings.HasPrefix(text, ".") {
		return nil, fmt.Errorf("the path %q must start with a dot, as .spec.replicas does", text)
	}
	var p Pattern
	for rest := text; rest != ""; {
		key, length := nextKey(rest)
		if length == 0 {
			return nil, fmt.Errorf("%q is not a path such as .spec.replicas or .spec.roles[*].size", text)
		}
		if IsSelector(key) {
			if _, err := parseSelector(key); err != nil {
				return nil, fmt.Errorf("the path %q is not a JSONPath: %w", text, err)
			}
		}
		p, rest = append(p, key), rest[length:]
	}
	return p, nil
}

// nextKey returns the key that a path starts with, and how long its text is.
func nextKey(path string) (key string, length int) {
	if strings.HasPrefix(path, Descent) {
		// The second dot begins the next key.
		return Descent, 1
	}
	if m := dottedKey.FindStringSubmatch(path); m != nil {
		return escaped.ReplaceAllString(m[1], "$1"), len(m[0])
	}
	m := bracketedKey.FindStringSubmatch(path)
	if m == nil {
		return "", 0
	}
	key = nameFilter.ReplaceAllString(m[1], "$1")
	if quoted := quotedKey.FindStringSubmatch(key); quoted != nil {
		key = escaped.ReplaceAllString(quoted[1]+quoted[2], "$1")
	}
	return key, len(m[0])
}

// IsSelector is true of a key that picks a list's items by their contents or their range.
func IsSelector(key string) bool { return selector.MatchString(key) }

func parseSelector(key string) (*jsonpath.JSONPath, error) {
	p := jsonpath.New(key).AllowMissingKeys(true)
	return p, p.Parse("{[" + key + "]}")
}

// Expand returns the paths that the pattern means in a value. A key of a map need not
// exist, so that the path can be written to. All else must.
func (p Pattern) Expand(value any) []Path {
	paths := []Path{nil}
	for _, key := range p {
		var longer []Path
		for _, path := range paths {
			longer = append(longer, follow(Get(value, path...), path, key)...)
		}
		paths = longer
	}
	return paths
}

// follow returns where a key leads from a value, which is at a path.
func follow(value any, at Path, key string) (paths []Path) {
	list, isList := value.(List)
	switch {
	case key == Wildcard:
		for i := range list {
			paths = append(paths, at.At(i))
		}
		for _, name := range Keys(As[Map](value)) {
			paths = append(paths, at.To(name))
		}
	case key == Descent:
		paths = []Path{at}
		for _, inner := range follow(value, nil, Wildcard) {
			paths = append(paths, follow(Get(value, inner...), at.To(inner...), Descent)...)
		}
	case isList:
		for _, i := range itemsOf(list, key) {
			paths = append(paths, at.At(i))
		}
	case !IsSelector(key):
		paths = []Path{at.To(key)}
	}
	return paths
}

// itemsOf returns the indexes that a key picks.
func itemsOf(list List, key string) (indexes []int) {
	if i, err := strconv.Atoi(key); err == nil {
		if i < 0 {
			i += len(list)
		}
		if i < 0 || i >= len(list) {
			return nil
		}
		return []int{i}
	}
	picks := func(item any) bool { return Get(item, "name") == key || Get(item, "mountPath") == key }
	if IsSelector(key) {
		picked := selected(list, key)
		picks = func(item any) bool { return slices.ContainsFunc(picked, func(p any) bool { return Equal(p, item) }) }
	}
	for i, item := range list {
		if picks(item) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func selected(list List, key string) (items List) {
	p, _ := parseSelector(key) // ParsePattern has checked it.
	// A range past the end is an error, and selects nothing.
	results, _ := p.FindResults(list)
	for _, value := range slices.Concat(results...) {
		items = append(items, value.Interface())
	}
	return items
}

package tree

import (
	"fmt"
	"regexp"
)

// Pattern is a Path in which "*" stands for every key or index.
type Pattern Path

var patternKey = regexp.MustCompile(`^(?:\.([\w*-]+)|\[([^\]]+)\])`)

// ParsePattern reads .spec.roles[*].size or .metadata.labels[example.com/team].
func ParsePattern(text string) (p Pattern, err error) {
	for rest := text; rest != "" || p == nil; {
		m := patternKey.FindStringSubmatch(rest)
		if m == nil {
			return nil, fmt.Errorf("%q is not a path such as .spec.replicas or .spec.roles[*].size", text)
		}
		p, rest = append(p, m[1]+m[2]), rest[len(m[0]):]
	}
	return p, nil
}

// Expand returns the paths that the pattern means in a value. Only what a "*"
// stands for has to exist.
func (p Pattern) Expand(value any) []Path {
	paths := []Path{nil}
	for _, key := range p {
		var longer []Path
		for _, path := range paths {
			if key != "*" {
				longer = append(longer, path.To(key))
				continue
			}
			for i := range As[List](value, path...) {
				longer = append(longer, path.At(i))
			}
			for _, name := range Keys(As[Map](value, path...)) {
				longer = append(longer, path.To(name))
			}
		}
		paths = longer
	}
	return paths
}

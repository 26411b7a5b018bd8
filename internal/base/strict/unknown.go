package strict

import (
	"fmt"
	"slices"
	"strings"
)

// Unknown is the error for a name that is not among the known ones. It suggests
// a near miss, or else lists them.
func Unknown(what, name string, known []string) error {
	known = slices.Sorted(slices.Values(known))
	nearest, least := "", min(len(name)/3+2, 4)
	for _, candidate := range known {
		if d := distance(strings.ToLower(name), strings.ToLower(candidate)); d < least {
			nearest, least = candidate, d
		}
	}
	switch {
	case nearest != "":
		return fmt.Errorf("unknown %s %.60q; did you mean %q?", what, name, nearest)
	case len(known) == 0:
		return fmt.Errorf("unknown %s %.60q; there are none", what, name)
	}
	return fmt.Errorf("unknown %s %.60q; choose from %s", what, name, strings.Join(known, ", "))
}

// OneOf returns Unknown unless name is among the known.
func OneOf[S ~string](what string, name S, known ...S) error {
	if slices.Contains(known, name) {
		return nil
	}
	var names []string
	for _, k := range known {
		names = append(names, string(k))
	}
	return Unknown(what, string(name), names)
}

// distance counts the insertions, deletions and changes from a to b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			change := diagonal
			if a[i] != b[j] {
				change++
			}
			diagonal, row[j+1] = row[j+1], min(change, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

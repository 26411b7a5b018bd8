package fieldpath

import (
	"fmt"
	"strings"
	"testing"
)

func TestRefine(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{`["a","b","c"]`, `["a","x","b","c"]`, ".f[1]:  → x"},
		{`["a","b","c"]`, `["a","c"]`, ".f[1]: b → "},
		{`["--level=1","b"]`, `["--level=2","b"]`, ".f[0]: --level=1 → --level=2"},
		{`{"a":{"b":1,"c":["x"]},"d":2}`, `{"a":{"b":1,"c":["x","y"]},"d":3}`, ".f.a.c[1]:  → y; .f.d: 2 → 3"},
		{"a\nb\nc\n", "a\nB\nc\n", ".f[line 2]: b → B"},
		// The text is what a hash sees, so a change of spelling must still show.
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, `.f: {"a":1,"b":2} → {"b":2,"a":1}`},
		{"[not JSON", "[neither", ".f: [not JSON → [neither"},
	} {
		var got []string
		for _, part := range Refine(Change{".f", Value{c.old, true}, Value{c.now, true}}) {
			got = append(got, fmt.Sprintf("%s: %s → %s", part.Path, part.Old.Text, part.New.Text))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s to %s: got %q", c.old, c.now, got)
		}
	}
}

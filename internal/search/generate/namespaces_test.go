package generate

import (
	"strings"
	"testing"
)

func TestASamplesNamespaceIsMadeBeforeIt(t *testing.T) {
	c := inputs()
	c.Samples = read("samples")
	c.Samples[0].SetNamespace("shop")
	for _, d := range stories(t, c, 5) {
		before, _, _ := strings.Cut(string(d.YAML("")), "kind: GroupSet")
		if !strings.Contains(before, "kind: Namespace") {
			t.Fatalf("got:\n%s", d.YAML(""))
		}
	}
}

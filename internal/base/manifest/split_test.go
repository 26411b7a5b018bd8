package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

// A List that is over the limit for one document is read item by item.
func TestALargeList(t *testing.T) {
	const items, linesEach = 20, 9
	filler := strings.Repeat("x", 1<<20)
	for _, indent := range []string{"", "  "} {
		list := []string{"apiVersion: v1", "items: # all of them"}
		for i := range items {
			item := fmt.Sprintf("- apiVersion: v1\n  kind: ConfigMap\n# - no item\n  metadata: {name: m%d}\n  data:\n    a: |\n      - nor this\n\n      %s", i, filler)
			list = append(list, indent+strings.ReplaceAll(item, "\n", "\n"+indent))
		}
		text := strings.Join(append(list, "kind: List"), "\n")
		objects, err := manifest.Parse("dump.yaml", []byte(text))
		if err != nil || len(objects) != items {
			t.Fatalf("got %d objects and %v", len(objects), err)
		}
		for i, o := range objects {
			if o.GetName() != fmt.Sprint("m", i) || o.Object["data"].(map[string]any)["a"] != "- nor this\n\n"+filler+"\n" {
				t.Errorf("item %d is %.200v", i, o)
			}
		}
		_, err = manifest.Parse("dump.yaml", []byte(strings.Replace(text, "{name: m3}", "a: b", 1)))
		if want := fmt.Sprintf("dump.yaml:%d: ", 2+3*linesEach+4); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("want an error at %s, got %v", want, err)
		}
	}
}

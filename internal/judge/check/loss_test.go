package check

import (
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
)

func TestARenameAddsTheWrittenNameToAnother(t *testing.T) {
	for _, c := range []struct {
		written, before, after string
		renamed                bool
	}{
		{"east", "data-db-0", "data-east-0", true},
		{"us-east", "data-db-0", "data-us-east-0", true},
		{"data", "data-db-0", "data-data-0", true},
		{"data", "data-db-0", "data-db-f43ece-0", false},
		{"east", "data-db-0", "data-eastern-0", false},
	} {
		change := fieldpath.Change{Path: ".spec.rackName", New: fieldpath.Value{Text: c.written, Set: true}}
		if got := renames([]*timeline.Edit{{Changes: []fieldpath.Change{change}}}, c.before, c.after); got != c.renamed {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// omission is a check that is left out for some kinds, or with none named, for the whole run.
type omission struct {
	check, why string
	kinds      []string
}

func (o omission) String() string {
	if len(o.kinds) == 0 {
		return o.check + ": " + o.why
	}
	return fmt.Sprintf("%s, for %s: %s", o.check, strings.Join(slices.Sorted(slices.Values(o.kinds)), ", "), o.why)
}

// lacksDeclaration notes that a check is left out for a top-level object.
func (j *judge) lacksDeclaration(check string, root kube.Key, why string) {
	if root.Kind != "" {
		o := j.omit(check, why)
		o.kinds = appendNew(o.kinds, root.Kind)
	}
}

// omit returns the one omission of a check for a reason.
func (j *judge) omit(check, why string) *omission {
	i := slices.IndexFunc(j.undeclared, func(o omission) bool { return o.check == check && o.why == why })
	if i < 0 {
		i, j.undeclared = len(j.undeclared), append(j.undeclared, omission{check: check, why: why})
	}
	return &j.undeclared[i]
}

package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/operator/build"
)

const hashingPage = "https://github.com/rollcheck/rollcheck/blob/main/docs/hashing.md"

// Bump takes two releases of the same source, and builds the second with newer Kubernetes
// libraries. An upgrade between them then shows what the libraries alone do to pods.
func (o Options) Bump(ctx context.Context, libraries string) (bump *build.Bump, err error) {
	progress := oneAtATime(orDiscard(o.Progress))
	if err := checkAll(ctx, o.Releases, progress); err != nil {
		return nil, err
	}
	old, bumped := o.Releases[0], o.Releases[1]
	err = bumped.locked(func() error {
		bump, err = bumped.command.Bump(ctx, libraries, progress)
		bumped.built = nil
		return err
	})
	if err != nil {
		return nil, err
	}
	both, err := buildAll(ctx, []*Release{old, bumped}, progress)
	if err != nil {
		return nil, err
	}
	// As two programs, they would run as two images, and that would restart any pods that have
	// the operator's own.
	both[1].identity = both[0].identity
	return bump, nil
}

// Explain adds to the result of such an upgrade what the libraries changed.
func (r *Result) Explain(bump *build.Bump) {
	const fieldsShown = 20
	var changes []string
	add := func(what string, fields []string) {
		if len(fields) > 0 {
			changes = append(changes, what+" "+strings.Join(printable.First(fields, fieldsShown, strings.Clone), ", "))
		}
	}
	add("the libraries add", bump.Changes.Gained)
	add("the libraries drop", bump.Changes.Lost)
	add("the libraries change the JSON tag of", bump.Changes.Recoded)
	if len(changes) == 0 {
		r.Notes = append(r.Notes, "the libraries leave the fields of a pod template as they were")
	}
	restarts := false
	for i, f := range r.Findings {
		if f.Check == check.SpuriousRollout && !restarts {
			restarts = true
			r.Findings[i].Notes = slices.Concat(f.Notes, changes, []string{"to hash and compare safely, see " + hashingPage})
		}
	}
	if !restarts {
		r.Notes = append(r.Notes, changes...)
	}
	for _, failure := range bump.Failed {
		r.Notes = append(r.Notes, r.shown("fewer libraries were raised, since it does not build with "+failure))
	}
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/moby/sys/atomicwriter"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/base/writable"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/scenario/accepted"
	"github.com/rollcheck/rollcheck/internal/scenario/config"
)

// acceptance holds the runs of an upgrade against the project's accepted findings.
type acceptance struct {
	// file is nil for the reference operator, which the project's own file is not about.
	file  *accepted.File
	scope accepted.Scope
	// record is set by --accept.
	record bool
	// inconclusive is set once a run has been. It may have ended before some findings.
	inconclusive bool
}

func (f *upgradeFlags) acceptance(u engine.Upgrade, o engine.Options) (*acceptance, error) {
	a := &acceptance{record: f.accept, scope: accepted.Scope{Checks: o.Checks, Rollback: !u.NoRollback}}
	for _, r := range o.Releases {
		a.scope.Releases = append(a.scope.Releases, r.Name)
	}
	if f.ofReference() && f.config == "" {
		if f.accept {
			return nil, errors.New("--accept would put the reference operator's findings in your project's file; give --config, and they go beside that")
		}
		return a, nil
	}
	var err error
	a.file, err = accepted.Load(accepted.Beside(cmp.Or(f.config, config.DefaultFile)))
	if err == nil && f.accept {
		err = writable.Check(a.file.Path)
	}
	return a, err
}

// apply takes the accepted findings out of a result. The last one also tells what is stale.
func (a *acceptance) apply(result *engine.Result, last bool) {
	if a.file == nil {
		return
	}
	a.inconclusive = a.inconclusive || len(result.Doubts) > 0
	result.Accept(a.file, a.record && !a.inconclusive)
	if last && !a.record && !a.inconclusive {
		result.Stale = a.file.Stale(a.scope)
	}
}

// save brings the file up to date, if that was asked for.
func (a *acceptance) save(out io.Writer) error {
	if !a.record {
		return nil
	}
	name := printable.Line(a.file.Path)
	if a.inconclusive {
		fmt.Fprintln(out, name, "was not written, since a run was inconclusive")
		return nil
	}
	update, err := a.file.Update(a.scope)
	if err != nil {
		return err
	}
	if update.Added+update.Removed == 0 {
		fmt.Fprintln(out, "there is nothing to add to", name)
		return nil
	}
	if err := atomicwriter.WriteFile(a.file.Path, update.Text, 0o644); err != nil {
		return err
	}
	fmt.Fprintf(out, "wrote %s: %d added, %d stale removed\n", name, update.Added, update.Removed)
	return nil
}

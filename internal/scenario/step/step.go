// Package step holds the kinds of step that a scenario is made of: how each is
// written, and what it does.
package step

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Action is what a step does. Its String is how reports name the step. It may
// also have a method Validate() error, which runs when its file is read.
type Action interface {
	fmt.Stringer
	// Do fails if the step cannot be performed, which ends the run.
	Do(*World) error
}

var table = map[string]func() Action{
	"release":        func() Action { return new(Release) },
	"operator":       func() Action { return new(Operator) },
	"apply":          func() Action { return new(Apply) },
	"patch":          func() Action { return new(Patch) },
	"scale":          func() Action { return new(Scale) },
	"delete":         func() Action { return new(Delete) },
	"restart":        func() Action { return new(Restart) },
	"kill":           func() Action { return new(Kill) },
	"evict":          func() Action { return new(Evict) },
	"crashContainer": func() Action { return new(CrashContainer) },
	"unready":        func() Action { return new(Unready) },
	"ready":          func() Action { return new(Ready) },
	"drain":          func() Action { return new(Drain) },
	"lose":           func() Action { return new(Lose) },
	"restore":        func() Action { return new(Restore) },
	"cluster":        func() Action { return new(Cluster) },
	"inject":         func() Action { return new(Inject) },
	"hold":           func() Action { return new(Hold) },
	"unhold":         func() Action { return new(Unhold) },
	"delay":          func() Action { return new(Delay) },
	"expire":         func() Action { return new(Expire) },
	"fail":           func() Action { return new(Fail) },
	"schedule":       func() Action { return new(Schedule) },
	"advance":        func() Action { return new(Advance) },
	"await":          func() Action { return new(Await) },
	"expect":         func() Action { return new(Expect) },
}

// Kinds returns the names that New takes.
func Kinds() []string { return slices.Sorted(maps.Keys(table)) }

// New returns an empty action of a kind, to decode into.
func New(kind string) (Action, error) {
	if empty := table[kind]; empty != nil {
		return empty(), nil
	}
	return nil, strict.Unknown("step", kind, append(Kinds(), "settle"))
}

// KindOf returns the name of an action's kind, or "" if no file can have it.
func KindOf(a Action) string {
	if _, heals := a.(Heal); heals {
		return history.HealStep
	}
	for kind, empty := range table {
		if reflect.TypeOf(empty()) == reflect.TypeOf(a) {
			return kind
		}
	}
	return ""
}

// Observes tells whether an action only looks. Such a step does not settle
// unless it says so.
func Observes(a Action) bool {
	switch a.(type) {
	case *Expect, *Await:
		return true
	}
	return false
}

package sim

import (
	"io"
	"time"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
)

// Options say what runs, and how it is judged. With the zero Options, only
// Kubernetes' own controllers run.
type Options struct {
	// Releases are those that the scenario may install.
	Releases []*Release
	// Declarations and Waivers are added to the scenario's own.
	Declarations []Declaration
	Waivers      []Waiver
	// Checks narrows the checks. If it is empty, all run.
	Checks []Check

	// Pods says what pods answer, after the scenario's own rules. An operator in process
	// reaches them by exec, or through a [Dialer].
	Pods []PodRule

	// Seed decides the schedule, and any random faults. With 0, nothing unusual
	// happens.
	Seed uint64
	// Choices, if not nil, decides in place of Seed, a byte for each choice. Zero
	// bytes, and running out of them, mean nothing unusual.
	Choices []byte
	// Faults allows random faults of every kind, up to eight in each step: watches
	// lag and expire, requests fail, replies are lost, built-in controllers lag,
	// and the operator resyncs, restarts and crashes.
	Faults bool

	// Cluster, if set, is a real cluster to run on in the simulator's place. Get one from
	// package sim/realcluster.
	Cluster Cluster

	// Log receives the operator's log. If it is nil, the log is dropped.
	Log io.Writer
	// Patience is how much real time a run may spend stuck before it is given up
	// as hung. Zero means 15 seconds.
	Patience time.Duration
	// Progress, if set, is told of builds, and of the steps of runs with commands.
	Progress io.Writer

	// Quiet is for a command that waits before it acts. On the wall clock, it is how long
	// nothing must be written for the cluster to count as settled, when all pods are ready;
	// otherwise it is 16 times that. Zero means 750 milliseconds. On a clock that skips, each
	// step is given 65 minutes, or Quiet if that is longer.
	Quiet time.Duration
	// Repeat is how many more times to perform a run with commands that has
	// findings, to learn how often it reproduces them.
	Repeat int
}

// Cluster provides a real cluster for each run.
type Cluster = live.Provider

// Engine returns the options in the form that rollcheck's other packages take. A test has
// no use for it.
func (o Options) Engine() engine.Options {
	e := engine.Options{
		Waivers: o.Waivers, Pods: o.Pods, Seed: o.Seed, Choices: o.Choices, Faults: o.Faults, Cluster: o.Cluster,
		Log: o.Log, Progress: o.Progress, Patience: o.Patience, Quiet: o.Quiet, Repeat: o.Repeat,
	}
	for _, r := range o.Releases {
		e.Releases = append(e.Releases, r.engine())
	}
	for _, d := range o.Declarations {
		e.Declarations = append(e.Declarations, d.engine())
	}
	for _, name := range o.Checks {
		e.Checks = append(e.Checks, string(name))
	}
	return e
}

// Check is the name of a check. docs/checks.md defines them.
type Check = finding.Check

// The checks.
const (
	SpuriousRollout Check = check.SpuriousRollout
	MissedRollout   Check = check.MissedRollout
	Unavailable     Check = check.Unavailable
	MixedRevision   Check = check.MixedRevision
	Unsettled       Check = check.Unsettled
	RevisionLeak    Check = check.RevisionLeak
	Bystander       Check = check.Bystander
	Crash           Check = check.Crash
	Stranded        Check = check.Stranded
	Forbidden       Check = check.Forbidden
	DataLoss        Check = check.DataLoss
	ServiceOutage   Check = check.ServiceOutage
	OutOfOrder      Check = check.OutOfOrder

	// Expect stands in a Finding for an expect or await step that did not hold.
	Expect Check = check.Expect
)

// Declaration is what an operator promises for one kind. A check that lacks its
// declaration is listed in [Result.NotChecked].
//
// The fields from Replicas to RevisionLimit are each a constant, such as "1" or
// "25%", or a JSONPath into the object, such as ".spec.replicas", which is read
// at each moment. ".spec.strategy=OnDelete" is true when that field has that
// text, and "A or B" is the first of the two that is set and not zero.
type Declaration struct {
	// Kind is "App", or "App.example.com".
	Kind string
	// GroupLabel is the pod label whose value says which pods restart together.
	// If it is empty, each workload's pods are a group, and budgets count pods.
	GroupLabel string
	// Atomic says that a ready group's members are all of one revision.
	Atomic bool
	// Replicas is how many groups or pods are wanted. If it is empty, as many as
	// a fresh install has.
	Replicas string
	// MaxUnavailable and MinAvailable are the budget. Either may be empty.
	MaxUnavailable, MinAvailable string
	// Hold is true, or not zero, while no rollout is to be demanded.
	Hold string
	// Suspended is true while the pods may be removed.
	Suspended string
	// RevisionLimit is how many unused revisions are kept. If it is empty, 10.
	RevisionLimit string
	// RestartsOnConfig says that any change to a ConfigMap or Secret in use
	// restarts the pods.
	RestartsOnConfig bool
	// RestartLast is a label selector, such as "role=primary", for the pods that are
	// to be restarted after the others.
	RestartLast string
}

func (d Declaration) engine() declare.Declaration {
	return declare.Declaration{
		Kind: d.Kind, GroupLabel: d.GroupLabel, Atomic: d.Atomic, Replicas: declare.Value(d.Replicas),
		MaxUnavailable: declare.Value(d.MaxUnavailable), MinAvailable: declare.Value(d.MinAvailable),
		Hold: declare.Value(d.Hold), Suspended: declare.Value(d.Suspended),
		RevisionLimit: declare.Value(d.RevisionLimit), RestartsOnConfig: d.RestartsOnConfig, RestartLast: d.RestartLast,
	}
}

// Waiver accepts the findings of a Check that are a design choice, for a Reason. Each of
// its other fields, if set, narrows it: Path to the fields under it, From and To to a
// switch of release, Kind and Object to a top-level object, and Step to a step.
type Waiver = check.Waiver

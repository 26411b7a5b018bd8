package step

import (
	"context"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/scenario/inject"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// World is what steps act on.
type World struct {
	// Context lasts as long as the run.
	Context  context.Context
	API      *Client
	Record   *history.Recorder
	Wire     *fault.Layer
	Clock    Clock
	Operator Supervisor
	Machines Machines
	// Speed is how many times faster than on a real cluster pods start.
	Speed int
	// Declarations are what the user has declared of the operator's kinds.
	Declarations []declare.Declaration

	// expected is the moment of the latest expect, and counted that of the
	// block of expects before: disruptions are counted from there.
	expected, counted int
	// acted is whether any step has done something since the latest expect.
	acted bool
	// broken holds the pods and nodes that are to be mended in the end.
	broken []breakage
}

// Clock lets the cluster and the operator run.
type Clock interface {
	// RunUntil runs them until done is true, or for at most limit.
	RunUntil(limit time.Duration, done func() bool) bool
	// Pass runs them for a time. It fails if that is too long to wait for on this clock.
	Pass(time.Duration) error
	// Follow and EndFaults change how it decides what happens next.
	Follow(Schedule)
	EndFaults()
}

// Supervisor looks after the operator's processes.
type Supervisor interface {
	Switch(release string, overlap time.Duration) error
	Crash() error
	Restart() error
	Resync() error
}

// Machines is the cluster, beyond its API.
type Machines interface {
	SetReady(pod kube.Key, ready bool) error
	CrashContainer(pod kube.Key) error
	LoseNode(name string) error
	RestoreNode(name string) error
	SetVersion(kinds.Version) error
	Inject(inject.Injection) error
	// Publish is for a reader that does not come through the API. It has the cluster
	// write those of the matching objects that it otherwise writes only once they are read.
	Publish(matches func(kube.Key) bool)
}

// Do performs an action.
func (w *World) Do(a Action) error {
	if !Observes(a) {
		w.acted = true
	}
	if w.acted {
		w.counted = w.expected
	}
	return a.Do(w)
}

// Paced shortens a wait for pods by as much as they are faster.
func (w *World) Paced(d time.Duration) time.Duration { return d / time.Duration(max(w.Speed, 1)) }

func (w *World) wait(d time.Duration) { w.Clock.RunUntil(d, func() bool { return false }) }

// Definition returns what the installed CRD says of a kind, or nil.
func (w *World) Definition(kind schema.GroupVersionKind) *apiextensionsv1.CustomResourceDefinitionVersion {
	for _, o := range w.Record.Live(func(key kube.Key) bool { return key.Group == apiextensionsv1.GroupName }) {
		if version := kube.DefinitionIn(o, kind); version != nil {
			return version
		}
	}
	return nil
}

func (w *World) schemaOf(kind schema.GroupVersionKind) *apiextensionsv1.JSONSchemaProps {
	if d := w.Definition(kind); d != nil && d.Schema != nil {
		return d.Schema.OpenAPIV3Schema
	}
	return nil
}

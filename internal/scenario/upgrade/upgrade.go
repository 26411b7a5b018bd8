// Package upgrade writes the scenario that asks whether a new release, or the
// way back from it, restarts pods. It knows nothing of the operator: its steps
// look at the cluster to see which objects have pods.
package upgrade

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/prerequisite"
	"github.com/rollcheck/rollcheck/internal/scenario/state"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// Plan is what to check.
type Plan struct {
	// Releases are names, oldest first.
	Releases []string
	// It starts from Samples, or else from State.
	Samples    []*unstructured.Unstructured
	State      *state.State
	Rollback   bool
	Kubernetes string
	// Watch is for how long each release is watched. Zero leaves it to the clock.
	Watch time.Duration
	// Index knows where Samples were written.
	Index manifest.Index
}

// Scenarios returns one scenario, or more if samples share a name.
func (p Plan) Scenarios() (scenarios []*scenario.Scenario) {
	if p.State != nil {
		return []*scenario.Scenario{p.scenario(nil)}
	}
	for _, batch := range batches(p.Samples) {
		scenarios = append(scenarios, p.scenario(batch))
	}
	return scenarios
}

// batches puts the nth object of each name in the nth batch. Every batch has
// the built-in objects that occur only once, since any sample may refer to them.
func batches(samples []*unstructured.Unstructured) (all [][]*unstructured.Unstructured) {
	seen := map[kube.Key]int{}
	for _, o := range samples {
		key := keyOf(o)
		if seen[key] == len(all) {
			all = append(all, nil)
		}
		all[seen[key]] = append(all[seen[key]], o)
		seen[key]++
	}
	shared := slices.DeleteFunc(slices.Clone(samples), func(o *unstructured.Unstructured) bool {
		return seen[keyOf(o)] > 1 || strings.Contains(strings.TrimSuffix(keyOf(o).Group, ".k8s.io"), ".")
	})
	for i := 1; i < len(all); i++ {
		all[i] = slices.Concat(shared, all[i])
	}
	return all
}

func (p Plan) scenario(samples []*unstructured.Unstructured) *scenario.Scenario {
	s := &scenario.Scenario{Name: "upgrade", State: p.State, Watch: p.Watch, Cluster: scenario.Cluster{Version: p.Kubernetes}}
	then := func(actions ...step.Action) {
		for _, action := range actions {
			s.Steps = append(s.Steps, scenario.Step{Action: action, Settle: true})
		}
	}
	watch := func(action step.Action) {
		s.Steps = append(s.Steps, scenario.Step{Action: action, Settle: true, Watch: true})
	}
	made := 1
	another := func(all bool) step.Action {
		made++
		return copies{samples: samples, number: made, all: all}
	}

	oldest := &step.Release{Name: p.Releases[0]}
	if p.State != nil {
		s.Cluster.Nodes = p.State.Nodes()
		watch(oldest)
		then(rewrite{}, annotate(p.Releases[0]), another(false))
	} else {
		s.Cluster.Nodes = prerequisite.Nodes(samples)
		then(oldest, install{Objects: samples, Index: p.Index})
		watch(step.Operator("restart"))
	}
	for _, name := range p.Releases[1:] {
		watch(&step.Release{Name: name})
		then(rewrite{}, annotate(name))
		if p.State == nil {
			then(scaleUp{}, scaleBack{}, removeField, editField)
		}
		then(another(true))
	}
	for i := len(p.Releases) - 2; p.Rollback && i >= 0; i-- {
		watch(&step.Release{Name: p.Releases[i]})
		then(rewrite{}, annotate(p.Releases[i]+" again"), another(false))
	}
	return s
}

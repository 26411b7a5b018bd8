package step

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario/inject"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// betweenNodes is how long an upgrade leaves between one node and the next.
const betweenNodes = time.Minute

// Cluster changes the control plane's version.
type Cluster struct {
	Version string `json:"version"`
	// Drain also drains and restores each node in turn.
	Drain bool `json:"drain,omitempty"`
}

func (*Cluster) ShorthandField() string { return "version" }

func (c *Cluster) Validate() error {
	_, err := kinds.ParseVersion(c.Version)
	return err
}

func (c *Cluster) String() string { return "change the cluster to " + c.Version }

func (c *Cluster) Do(w *World) error {
	version, err := kinds.ParseVersion(c.Version)
	if err != nil {
		return err
	}
	if err := w.Machines.SetVersion(version); err != nil || !c.Drain {
		return err
	}
	for _, node := range w.Record.Live(ObjectRef("Node").matches) {
		w.wait(w.Paced(betweenNodes))
		if err := Drain(node.GetName()).Do(w); err != nil {
			return err
		}
		w.wait(w.Paced(betweenNodes))
		if err := Restore(node.GetName()).Do(w); err != nil {
			return err
		}
	}
	return nil
}

// Inject changes pods from now on.
type Inject struct{ inject.Injection }

func (i *Inject) Do(w *World) error {
	values, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&i.Injection)
	if err != nil {
		return err
	}
	w.Record.Record(history.Injected{Values: values})
	return w.Machines.Inject(i.Injection)
}

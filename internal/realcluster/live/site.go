// Package live performs a run on a real cluster, and records the same history
// that the simulator would.
//
// Every request of the operator and of the steps passes through a [Cluster]. Its
// view keeps the run to namespaces of its own, under the names that the scenario
// uses, and hides what was changed to make pods and webhooks work. Its feeds watch
// what is stored, and its claims tell who wrote it.
package live

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Provider has a real cluster for each run.
type Provider interface {
	// Provide returns one of that version, if it can choose. The version may be "".
	Provide(ctx context.Context, version string) (*Site, error)
}

// Site is a real cluster, and what can be done to it beyond its API. It serves
// one run at a time.
type Site struct {
	Name     string
	Config   *rest.Config
	Callback Callback
	// Guest is nil if the cluster was made for these runs.
	Guest *Guest
	// SimulatedNodes is set for a control plane that has no nodes and no scheduler.
	SimulatedNodes bool
	// Keep leaves a run's objects in place until the next run.
	Keep bool
	// SetVersion and Shell are nil where they cannot be done.
	SetVersion func(context.Context, kinds.Version) error
	Shell      func(ctx context.Context, node *corev1.Node, script string) error
	// Progress is told of what is left behind.
	Progress io.Writer

	kept *Cluster
}

// Sweep removes the objects that were kept from the last run.
func (s *Site) Sweep() {
	if s.kept != nil {
		s.kept.remove()
		s.kept = nil
	}
}

// Callback is how the API server reaches this machine, to call webhooks.
type Callback struct {
	// Listen is HOST:PORT here, and Host is the name that leads to it there.
	Listen, Host string
}

// Unfit is the error for a scenario that a cluster cannot perform.
type Unfit string

func (u Unfit) Error() string { return string(u) }

// Fit returns the scenario with this cluster's version and nodes, for its twins.
func (s *Site) Fit(ctx context.Context, story *scenario.Scenario) (*scenario.Scenario, error) {
	if story.State != nil {
		return nil, Unfit("stored state cannot be restored on a real cluster, which gives objects new UIDs")
	}
	client, err := kubernetes.NewForConfig(s.Config)
	if err != nil {
		return nil, err
	}
	info, err := client.Discovery().ServerVersionWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("reaching %s: %w", s.Name, err)
	}
	// Vendors add to it, as in v1.33.4-eks-1.
	number, _, _ := strings.Cut(strings.ReplaceAll(info.GitVersion, "+", "-"), "-")
	version, err := kinds.ParseVersion(number)
	if err != nil {
		return nil, Unfit(fmt.Sprintf("%s can have no twins: %v", s.Name, err))
	}
	if asked, err := kinds.ParseVersion(story.Cluster.Version); err == nil && asked.Minor != version.Minor {
		return nil, Unfit(fmt.Sprintf("the scenario needs Kubernetes %s, and %s is %s; --cluster local has that version", asked, s.Name, version))
	}
	fitted := *story
	fitted.Cluster.Version = version.String()
	if !s.SimulatedNodes {
		asked := story.Cluster.Nodes
		if story.Upgrade && story.State == nil {
			// These were only made up to suit the samples.
			asked = nil
		}
		fitted.Cluster.Nodes, err = s.fitNodes(ctx, client, asked)
	}
	return &fitted, err
}

// fitNodes returns the nodes that take ordinary pods.
func (s *Site) fitNodes(ctx context.Context, client kubernetes.Interface, asked []cluster.Node) (nodes []cluster.Node, _ error) {
	list, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the nodes of %s: %w", s.Name, err)
	}
	for _, node := range list.Items {
		if !slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }) {
			nodes = append(nodes, cluster.Node{Name: node.Name, Zone: node.Labels[corev1.LabelTopologyZone], Labels: node.Labels})
		}
	}
	if len(nodes) == 0 {
		return nil, Unfit(s.Name + " has no node that is ready and untainted")
	}
	for _, want := range asked {
		if !slices.ContainsFunc(nodes, func(n cluster.Node) bool { return n.Name == want.Name && (want.Zone == "" || n.Zone == want.Zone) }) {
			return nil, Unfit(fmt.Sprintf("the scenario needs the node %s in the zone %q, which %s lacks", want.Name, want.Zone, s.Name))
		}
	}
	return nodes, nil
}

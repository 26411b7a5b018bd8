package cluster

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/absent"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/daemonset"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/deployment"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/disruption"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/endpoints"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/garbage"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/job"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/namespace"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/nodelifecycle"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/replicaset"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/statefulset"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
	"github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

const (
	binderName    = "persistent-volume-binder"
	collectorName = "garbage-collector"
)

// workloadKinds are those whose controllers may judge the same object
// differently in another version.
var workloadKinds = []schema.GroupKind{
	typed.StatefulSets.GroupKind(), typed.Deployments.GroupKind(), typed.ReplicaSets.GroupKind(),
	typed.DaemonSets.GroupKind(), typed.Jobs.GroupKind(),
}

func (c *Cluster) newActors() []*actor.Actor {
	api, version := c.API, c.API.Version
	single, sliced := newPublisher("endpoint-controller", endpoints.New(api, version)), newPublisher("endpointslice-controller", endpoints.NewSlices(api))
	c.publishers = map[schema.GroupKind]publisher{endpoints.Kind.GroupKind(): single, endpoints.SliceKind.GroupKind(): sliced}
	return []*actor.Actor{
		actor.New("service-account-controller", &namespace.Accounts{Client: api}),
		actor.New("namespace-controller", &namespace.Deleter{Client: api}),
		actor.New(collectorName, garbage.New(api, api.Namespaced)),
		actor.New("deployment-controller", deployment.New(api)),
		actor.New("replicaset-controller", replicaset.New(api, version)),
		actor.New("statefulset-controller", statefulset.New(api, version)),
		actor.New("daemonset-controller", daemonset.New(api, version)),
		actor.New("job-controller", job.New(api, version)),
		actor.New("ttl-after-finished-controller", &job.Expirer{Client: api}),
		actor.New("ephemeral-volume-controller", &volume.Ephemeral{Client: api}),
		actor.New("pvc-protection-controller", volume.NewProtector(api)),
		actor.New(binderName, volume.NewBinder(api)),
		c.actor(schedulerName),
		c.actor(nodes.KubeletName),
		actor.New("disruption-controller", disruption.New(api)),
		c.actor(monitorName),
		actor.New("taint-eviction-controller", nodelifecycle.NewEvictor(api, c.byNode)),
		actor.New("pod-garbage-collector", nodelifecycle.NewPodCollector(api, c.byNode)),
		actor.New("token-controller", &namespace.Tokens{Client: api}),
		single.Actor, sliced.Actor,
		actor.New("kube-controller-manager", absent.New(api, api.Replicas)),
	}
}

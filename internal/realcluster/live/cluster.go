package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario/inject"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/controllers/volume"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// itself is the actor of what the cluster had already, or did in a way unknown.
const itself = "the cluster"

// Options are what a run brings to a Site.
type Options struct {
	// Options has the version, the nodes to simulate, how pods behave, and the way
	// to the operator's webhooks.
	cluster.Options
	Record *history.Recorder
	// Wake is called after each write, and must not block.
	Wake func()
	// Objects is all that the run means to install or apply.
	Objects []kube.Object
}

// Cluster is one run's part of a Site.
type Cluster struct {
	site    *Site
	options Options
	ctx     context.Context
	cancel  context.CancelFunc

	view   *view
	relay  *relay
	mapper *restmapper.DeferredDiscoveryRESTMapper
	// raw sees the cluster as it is, seen as the view shows it, and witnessed also
	// has its writes recorded.
	raw, seen, witnessed dynamic.Interface

	feeds     feeds
	ledger    ledger
	nodes     nodeSet
	actors    []*actor.Actor
	requests  atomic.Int64
	version   atomic.Pointer[kinds.Version]
	observing sync.Mutex
	breakage  breakage
}

// Open prepares a site for a run. Close the Cluster when the run is over.
func Open(ctx context.Context, site *Site, o Options) (*Cluster, error) {
	site.Sweep()
	c := &Cluster{site: site, options: o, breakage: newBreakage()}
	c.ctx, c.cancel = context.WithCancel(ctx)
	c.version.Store(&o.Version)
	err := c.connect()
	if err == nil {
		err = c.askLeave()
	}
	if err != nil {
		c.cancel()
		return nil, err
	}
	if err := c.moveIn(); err != nil {
		c.Close()
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("preparing %s: %w", site.Name, err))
	}
	return c, nil
}

func (c *Cluster) connect() (err error) {
	config := rest.CopyConfig(c.site.Config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	if c.view, err = newView(config); err != nil {
		return err
	}
	through := func(transport http.RoundTripper) (*dynamic.DynamicClient, error) {
		return dynamic.NewForConfigAndClient(&rest.Config{Host: "http://cluster.invalid", QPS: -1, WarningHandler: rest.NoWarnings{}}, &http.Client{Transport: transport})
	}
	var errs [4]error
	var groups *discovery.DiscoveryClient
	c.raw, errs[0] = dynamic.NewForConfig(config)
	c.seen, errs[1] = through(c.view)
	c.witnessed, errs[2] = through(witness{c})
	groups, errs[3] = discovery.NewDiscoveryClientForConfig(config)
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(groups))
	return errors.Join(errs[:]...)
}

func (c *Cluster) moveIn() (err error) {
	api, ctx := client{c}, kube.WithActor(c.ctx, itself)
	var simulated *cluster.Machines
	if c.site.SimulatedNodes {
		simulated = cluster.NewMachines(api, c.Version, c.options.Options)
		c.nodes = simulated
	} else {
		c.nodes = newKubelets(c)
	}
	if c.site.Guest == nil {
		c.actors = append(c.actors, actor.New("provisioner", volume.NewProvisioner(api)))
	}
	if err := c.feeds.followAll(c, "", clusterWide); err != nil {
		return err
	}
	if simulated == nil {
		c.view.standIns = newStandIns(c.options.Options, api)
	}
	if c.relay, err = listen(c); err != nil {
		return err
	}
	if _, err := api.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceDefault}}); err != nil {
		return err
	}
	if err := c.relay.register(); err != nil {
		return err
	}
	if c.site.Guest == nil {
		_, err = api.Create(ctx, volume.StandardClass())
	}
	if err == nil && simulated != nil {
		err = simulated.Register(ctx, c.options.Nodes)
	}
	return err
}

// observe records a write, and shows it to the actors.
func (c *Cluster) observe(w kube.Write) {
	c.observing.Lock()
	defer c.observing.Unlock()
	c.options.Record.Wrote(w)
	if kube.IsOperators(w.Object()) {
		return
	}
	c.breakage.observe(w)
	c.nodes.Observe(w)
	for _, a := range c.actors {
		a.Observe(w)
	}
	c.options.Wake()
}

// Actors returns what rollcheck itself does for the cluster, for the run to step.
func (c *Cluster) Actors() []*actor.Actor { return append(c.nodes.Actors(), c.actors...) }

// Target is where to install releases.
func (c *Cluster) Target() apiserver.Target { return installer{client{c}} }

// Version is that of the control plane.
func (c *Cluster) Version() kinds.Version { return *c.version.Load() }

// SetVersion replaces the control plane with that of another version.
func (c *Cluster) SetVersion(v kinds.Version) error {
	if c.site.SetVersion == nil {
		return fmt.Errorf("%s cannot change its version; --cluster local can", c.site.Name)
	}
	c.version.Store(&v)
	return c.site.SetVersion(c.ctx, v)
}

// Inject has admission change objects from now on.
func (c *Cluster) Inject(i inject.Injection) error {
	if i.Default != nil {
		return errors.New("a real API server cannot be given a new default")
	}
	c.relay.add(i)
	return nil
}

// Close ends the run, and removes what it made.
func (c *Cluster) Close() {
	c.breakage.reconnect(c)
	c.cancel()
	c.feeds.running.Wait()
	if c.site.Keep {
		c.removeWebhooks()
		c.site.kept = c
		fmt.Fprintf(c.site.Progress, "the run's objects stay in the namespaces %s*\n", c.view.prefix)
	} else {
		c.remove()
	}
	if c.relay != nil {
		c.relay.close()
	}
}

// reviews are the API groups whose objects are questions, and are not stored.
var reviews = sets.New("authentication.k8s.io", "authorization.k8s.io")

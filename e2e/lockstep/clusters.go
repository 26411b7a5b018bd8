//go:build e2e

package lockstep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Controllers is the --controllers flag of the real controller manager.
const Controllers = "deployment,replicaset,statefulset,daemonset,job,garbagecollector,disruption,pvc-protection," +
	"serviceaccount,serviceaccount-token,endpoint,endpointslice"

// actors are the simulator's counterparts of Controllers.
var actors = []string{
	"deployment-controller", "replicaset-controller", "statefulset-controller", "daemonset-controller", "job-controller",
	"garbage-collector", "disruption-controller", "pvc-protection-controller", "service-account-controller", "token-controller",
	"endpoint-controller", "endpointslice-controller",
}

const poolLabel = "pool"

var nodes = []cluster.Node{
	{Name: "node-1", Labels: map[string]string{poolLabel: "small"}},
	{Name: "node-2", Labels: map[string]string{poolLabel: "large"}},
	{Name: "node-3", Labels: map[string]string{poolLabel: "large"}},
	{Name: "node-4", Labels: map[string]string{poolLabel: "large"}},
}

// clientOptions spare each client its discovery, and drop the servers' warnings.
var clientOptions = sync.OnceValue(func() client.Options {
	return client.Options{Mapper: testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme), Log: logr.New(log.NullLogSink{})}
})

// view is what can be seen of a cluster without a request.
type view interface {
	objects(namespace string) []kube.Object
	// created returns every pod that the namespace has had.
	created(namespace string) []*corev1.Pod
}

// register remembers pods, so that even a short-lived one shows.
type register struct {
	mu   sync.Mutex
	pods map[string]map[types.UID]*corev1.Pod
}

func (r *register) note(o any) {
	pod, ok := o.(*corev1.Pod)
	if !ok {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pods == nil {
		r.pods = map[string]map[types.UID]*corev1.Pod{}
	}
	if r.pods[pod.Namespace] == nil {
		r.pods[pod.Namespace] = map[types.UID]*corev1.Pod{}
	}
	r.pods[pod.Namespace][pod.UID] = pod
}

func (r *register) created(namespace string) []*corev1.Pod {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.pods[namespace]))
}

// Real is a real control plane that runs Controllers, shared by many pairs.
type Real struct {
	register
	config    *rest.Config
	client    client.Client
	informers []cache.SharedIndexInformer
	stop      func()
}

// Connect gives the control plane its nodes and starts watching. Close it when done.
func Connect(ctx context.Context, config *rest.Config) (*Real, error) {
	c, err := client.New(config, clientOptions())
	if err != nil {
		return nil, err
	}
	for _, n := range nodes {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: n.Labels}}
		if err := c.Create(ctx, node); err != nil {
			return nil, err
		}
		// Admission taints a new node as not ready.
		node.Spec.Taints = nil
		if err := c.Update(ctx, node); err != nil {
			return nil, err
		}
	}
	r := &Real{config: config, client: c, stop: func() {}}
	return r, r.Watch(ctx)
}

// Watch starts the watches afresh, as is needed once the API server has restarted.
func (r *Real) Watch(ctx context.Context) error {
	r.stop()
	config := rest.CopyConfig(r.config)
	config.WarningHandler = rest.NoWarnings{}
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	factory := informers.NewSharedInformerFactory(clients, 0)
	core, apps := factory.Core().V1(), factory.Apps().V1()
	r.informers = []cache.SharedIndexInformer{
		core.Pods().Informer(), core.PersistentVolumeClaims().Informer(), core.ServiceAccounts().Informer(), core.Secrets().Informer(),
		core.Services().Informer(), core.Endpoints().Informer(), factory.Discovery().V1().EndpointSlices().Informer(),
		apps.StatefulSets().Informer(), apps.Deployments().Informer(), apps.ReplicaSets().Informer(),
		apps.DaemonSets().Informer(), apps.ControllerRevisions().Informer(),
		factory.Batch().V1().Jobs().Informer(), factory.Policy().V1().PodDisruptionBudgets().Informer(),
	}
	if _, err := core.Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: r.note}); err != nil {
		return err
	}
	done := make(chan struct{})
	r.stop = sync.OnceFunc(func() {
		close(done)
		factory.Shutdown()
	})
	factory.Start(done)
	factory.WaitForCacheSync(ctx.Done())
	return ctx.Err()
}

// Close ends the watches.
func (r *Real) Close() { r.stop() }

// ping returns once the controller manager has acted and the watches have shown it.
func (r *Real) ping(ctx context.Context) error {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "ping-"}}
	if err := r.client.Create(ctx, ns); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, glance, 3*time.Minute, false, func(context.Context) (bool, error) {
		return len(r.objects(ns.Name)) > 0, nil
	})
	if err != nil {
		return fmt.Errorf("the real controller manager has stopped making service accounts: %w", err)
	}
	return nil
}

func (r *Real) objects(namespace string) []kube.Object {
	var objects []kube.Object
	for _, informer := range r.informers {
		// The only error is for an unknown index.
		items, _ := informer.GetIndexer().ByIndex(cache.NamespaceIndex, namespace)
		for _, item := range items {
			objects = append(objects, item.(kube.Object))
		}
	}
	return objects
}

// simulator is a simulated cluster of which only the counterparts of Controllers act.
type simulator struct {
	register
	*cluster.Cluster
	client     client.Client
	unmodelled []string
}

func newSimulator(v kinds.Version) (s *simulator, err error) {
	s = &simulator{}
	if s.Cluster, err = cluster.New(cluster.Options{Options: apiserver.Options{Version: v, Observer: s}, Nodes: nodes}); err != nil {
		return nil, err
	}
	config := &rest.Config{Host: "http://simulated.invalid", Transport: memwire.Transport(s.API), QPS: -1}
	s.client, err = client.New(config, clientOptions())
	return s, err
}

func (s *simulator) Wrote(w kube.Write)        { s.note(w.After) }
func (s *simulator) Refused(kube.Refusal)      {}
func (s *simulator) Unmodelled(_, what string) { s.unmodelled = append(s.unmodelled, what) }

func (s *simulator) objects(namespace string) []kube.Object { return s.API.InNamespace(namespace) }

// settle steps the actors until nothing is left but what is a second away or more.
func (s *simulator) settle(ctx context.Context) error {
	const limit = 1000
	working := slices.DeleteFunc(s.Actors(), func(a *actor.Actor) bool { return !slices.Contains(actors, a.Name()) })
	ready := func(a *actor.Actor) bool { return a.Ready() > 0 }
	retrying := func(a *actor.Actor) bool {
		at, delayed := a.NextAt()
		retriesSoon := delayed && time.Until(at) < time.Second
		return retriesSoon || ready(a)
	}
	for range limit {
		switch {
		case len(s.unmodelled) > 0:
			return errors.New("not modelled: " + strings.Join(s.unmodelled, ", "))
		case slices.ContainsFunc(working, ready):
			for _, a := range working {
				a.Step(ctx, 0)
			}
		case slices.ContainsFunc(working, retrying):
			anyReady := func(context.Context) (bool, error) { return slices.ContainsFunc(working, ready), nil }
			if err := wait.PollUntilContextCancel(ctx, glance, true, anyReady); err != nil {
				return err
			}
		default:
			return nil
		}
	}
	return fmt.Errorf("the simulator is still busy after %d rounds", limit)
}

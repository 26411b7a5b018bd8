package provision

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	machines "github.com/rollcheck/rollcheck/internal/simcluster/nodes"
	"github.com/rollcheck/rollcheck/kindconfigs"
)

// engine is a container engine that kind can use.
type engine struct {
	program string
	option  func() cluster.ProviderOption
	// host is this machine's name in its containers, where they run in a VM.
	host string
}

var engines = []engine{
	{"docker", cluster.ProviderWithDocker, "host.docker.internal"},
	{"podman", cluster.ProviderWithPodman, "host.containers.internal"},
}

func findEngine() (engine, error) {
	chosen := os.Getenv("KIND_EXPERIMENTAL_PROVIDER")
	for _, e := range engines {
		if (chosen == "" || chosen == e.program) && exec.Command(e.program, "info").Run() == nil {
			return e, nil
		}
	}
	return engine{}, errors.New("kind needs a container engine, and neither `docker info` nor `podman info` works here; " +
		"install and start Docker (https://docs.docker.com/engine/install) or podman (https://podman.io/docs/installation), " +
		"or use --cluster local, which needs neither")
}

// KindCluster is a kind cluster that runs share. It has a name and a kubeconfig
// of its own.
type KindCluster struct {
	options      Options
	engine       engine
	provider     *cluster.Provider
	config       *v1alpha4.Cluster
	name, folder string
	site         *live.Site
	spare        func()
}

// newKind is Open for Kind.
func newKind(o Options) (k *KindCluster, err error) {
	k = &KindCluster{options: o, name: "rollcheck-" + strings.ToLower(rand.Text()[:6])}
	if k.config, err = kindconfigs.Load(cmp.Or(o.KindConfig, kindconfigs.Default), o.KindImage); err != nil {
		return nil, err
	}
	if k.engine, err = findEngine(); err != nil {
		return nil, err
	}
	k.provider = cluster.NewProvider(k.engine.option())
	return k, nil
}

// Kubeconfig returns the path of a file whose one context is kind-NAME.
func (k *KindCluster) Kubeconfig() string { return filepath.Join(k.folder, "kubeconfig") }

// Nodes returns its containers.
func (k *KindCluster) Nodes() ([]nodes.Node, error) { return k.provider.ListInternalNodes(k.name) }

// Engine returns the program that runs them: docker or podman.
func (k *KindCluster) Engine() string { return k.engine.program }

// CollectLogs copies the logs of its nodes and their pods into a folder.
func (k *KindCluster) CollectLogs(folder string) error { return k.provider.CollectLogs(k.name, folder) }

// Provide cannot choose a version, which is the node image's.
func (k *KindCluster) Provide(ctx context.Context, _ string) (_ *live.Site, err error) {
	if k.site != nil {
		return k.site, nil
	}
	endTurn, err := k.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	if k.folder, err = os.MkdirTemp("", k.name+"-"); err != nil {
		return nil, err
	}
	k.spare, err = atDeath(`for _ in 1 2 3; do sleep 1; "$1" rm --force --volumes $("$1" ps --all --quiet --filter "label=io.x-k8s.kind.cluster=$2"); done; rm -rf "$3"`,
		k.engine.program, k.name, k.folder)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(k.options.Progress, "making the kind cluster %s with %s, which takes a minute or more\n", k.name, k.engine.program)
	site := &live.Site{Name: Kind, Keep: k.options.Keep, Shell: k.shell, Progress: k.options.Progress}
	if site.Config, err = k.create(ctx); err == nil {
		site.Callback, err = findCallback(ctx, site.Config, k.options.Callback, k.engine.host)
	}
	if err != nil {
		return nil, errors.Join(cmp.Or(ctx.Err(), fmt.Errorf("making the kind cluster: %w", err)), k.Close())
	}
	k.site = site
	return site, nil
}

// takeTurn waits until no other run on this machine is making a cluster. Under podman, two at once
// both try to create kind's network, and one fails. They also slow each other, and kind gives a
// node only 30 seconds to boot.
func (k *KindCluster) takeTurn(ctx context.Context) (end func(), err error) {
	// Locking a file that is there anyway leaves none behind.
	program, err := exec.LookPath(k.engine.program)
	if err != nil {
		return nil, err
	}
	lock := flock.New(program, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryLock()
	if err == nil && !free {
		fmt.Fprintln(k.options.Progress, "waiting for another run to finish making its kind cluster")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("waiting for a turn to make a kind cluster: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (k *KindCluster) create(ctx context.Context) (*rest.Config, error) {
	created := make(chan error, 1)
	go func() {
		created <- k.provider.Create(k.name, cluster.CreateWithV1Alpha4Config(k.config), cluster.CreateWithKubeconfigPath(k.Kubeconfig()))
	}()
	for {
		select {
		case err := <-created:
			if err != nil {
				return nil, withOutput(err)
			}
			return k.prepare(ctx)
		case <-time.After(time.Second):
		}
		// kind cannot be told to stop, but gives up once its containers are gone.
		if ctx.Err() != nil {
			_ = k.provider.Delete(k.name, k.Kubeconfig())
		}
	}
}

// withOutput adds the last that a failed command printed.
func withOutput(err error) error {
	if failed := kindexec.RunErrorForError(err); failed != nil {
		lines := strings.Split(strings.TrimSpace(string(failed.Output)), "\n")
		return fmt.Errorf("%w\n%s", err, strings.Join(lines[max(0, len(lines)-15):], "\n"))
	}
	return err
}

// prepare waits for the nodes, and removes kind's storage class, which has no zones.
func (k *KindCluster) prepare(ctx context.Context) (*rest.Config, error) {
	config, err := clientcmd.BuildConfigFromFlags("", k.Kubeconfig())
	if err != nil {
		return nil, err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	if err := client.StorageV1().StorageClasses().Delete(ctx, "standard", metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	starting := func(node corev1.Node) bool {
		return machines.Readiness(&node) != corev1.ConditionTrue || len(node.Status.Images) == 0 ||
			slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady })
	}
	if err := wait.PollUntilContextTimeout(ctx, time.Second, 5*time.Minute, true, func(ctx context.Context) (bool, error) {
		list, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		return err == nil && len(list.Items) >= max(len(k.config.Nodes), 1) && !slices.ContainsFunc(list.Items, starting), nil
	}); err != nil {
		return nil, fmt.Errorf("waiting for its nodes: %w", err)
	}
	return config, nil
}

func (k *KindCluster) shell(ctx context.Context, node *corev1.Node, script string) error {
	containers, err := k.Nodes()
	if err != nil {
		return err
	}
	for _, container := range containers {
		if v4, v6, err := container.IP(); err == nil && (v4 == internalIP(node) || v6 == internalIP(node)) {
			return withOutput(container.CommandContext(ctx, "sh", "-c", script).Run())
		}
	}
	return fmt.Errorf("no container of %s has the address of the node %s", k.name, node.Name)
}

// Close removes the cluster, unless it was made and is to be kept.
func (k *KindCluster) Close() error {
	if k.spare == nil {
		return nil
	}
	defer k.spare()
	k.spare = nil
	if k.options.Keep && k.site != nil {
		fmt.Fprintf(k.options.Progress, "the cluster is kept:\n  export KUBECONFIG=%s\n  kind delete cluster --name %s\n", k.Kubeconfig(), k.name)
		return nil
	}
	if err := k.provider.Delete(k.name, k.Kubeconfig()); err != nil {
		return fmt.Errorf("removing the kind cluster %s: %w", k.name, withOutput(err))
	}
	return os.RemoveAll(k.folder)
}

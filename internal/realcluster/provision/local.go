package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// local is a control plane on loopback. Runs share it while they want its version.
type local struct {
	Options
	plane   *controlplane.ControlPlane
	version kinds.Version
	site    *live.Site
	spare   func()
}

func newLocal(o Options) (Provider, error) {
	if o.Programs != "" {
		return &local{Options: o}, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("%w; name a folder with --programs", err)
	}
	o.Programs = filepath.Join(cache, "rollcheck", "kubernetes")
	return &local{Options: o}, nil
}

func (l *local) Provide(ctx context.Context, wanted string) (*live.Site, error) {
	version, err := kinds.ParseVersion(cmp.Or(wanted, kinds.DefaultVersion.String()))
	if err != nil || l.site != nil && version == l.version {
		return l.site, err
	}
	bin, err := controlplane.Programs(ctx, l.Programs, version.String(), l.Progress)
	if err := errors.Join(err, l.Close()); err != nil {
		return nil, err
	}
	fmt.Fprintf(l.Progress, "starting a control plane of Kubernetes %s\n", version)
	// The simulated nodes have no leases, are ready at once, and bring their own monitor.
	if l.plane, err = controlplane.Start(ctx, controlplane.Options{
		Bin: bin, Controllers: "*,-nodelifecycle", APIServerArgs: []string{"--disable-admission-plugins=TaintNodesByCondition"},
	}); err != nil {
		return nil, err
	}
	if l.spare, err = atDeath(`sleep 1; rm -rf "$1"`, filepath.Dir(l.plane.Kubeconfig())); err == nil {
		err = l.awaitControllers(ctx)
	}
	if err != nil {
		return nil, err
	}
	l.version, l.site = version, &live.Site{
		Name: Local, Config: l.plane.Config(), Callback: live.Callback{Listen: loopback + ":0", Host: loopback},
		SimulatedNodes: true, SetVersion: l.setVersion, Progress: l.Progress,
	}
	return l.site, nil
}

func (l *local) setVersion(ctx context.Context, version kinds.Version) error {
	bin, err := controlplane.Programs(ctx, l.Programs, version.String(), l.Progress)
	if err != nil {
		return err
	}
	l.version = kinds.Version{}
	if err := l.plane.Restart(ctx, bin); err != nil {
		return err
	}
	l.version = version
	return l.awaitControllers(ctx)
}

// awaitControllers returns once the workload controllers have each done something.
// Until then, that they restarted nothing would mean nothing.
func (l *local) awaitControllers(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(l.plane.Config())
	if err != nil {
		return err
	}
	apps, meta := client.AppsV1(), metav1.ObjectMeta{GenerateName: "canary-"}
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": "canary"}}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "none", Image: "none"}}, NodeSelector: selector.MatchLabels},
	}
	const namespace = metav1.NamespaceSystem
	sets, deployments, daemons := apps.StatefulSets(namespace), apps.Deployments(namespace), apps.DaemonSets(namespace)
	set, err1 := sets.Create(ctx, &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Replicas: new(int32(0)), Selector: selector, Template: template}}, metav1.CreateOptions{})
	deployment, err2 := deployments.Create(ctx, &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: new(int32(0)), Selector: selector, Template: template}}, metav1.CreateOptions{})
	daemon, err3 := daemons.Create(ctx, &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: selector, Template: template}}, metav1.CreateOptions{})
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
		s, err1 := sets.Get(ctx, set.Name, metav1.GetOptions{})
		d, err2 := deployments.Get(ctx, deployment.Name, metav1.GetOptions{})
		n, err3 := daemons.Get(ctx, daemon.Name, metav1.GetOptions{})
		return s.Status.ObservedGeneration > 0 && d.Status.ObservedGeneration > 0 && n.Status.ObservedGeneration > 0, errors.Join(err1, err2, err3)
	})
	if err != nil {
		return fmt.Errorf("waiting for the controller manager: %w", err)
	}
	return nil
}

func (l *local) Close() (err error) {
	if l.plane != nil {
		err = l.plane.Stop()
	}
	if l.spare != nil {
		l.spare()
	}
	l.plane, l.site, l.spare = nil, nil, nil
	return err
}

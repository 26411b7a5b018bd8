// Package controlplane runs a real Kubernetes control plane on loopback: etcd,
// kube-apiserver and, if asked, kube-controller-manager. It has no scheduler
// and no kubelet, so a test binds pods and writes their status itself.
package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Options say which programs to run.
type Options struct {
	// Bin is a folder with etcd, kube-apiserver and kube-controller-manager.
	Bin string
	// Controllers is the controller manager's --controllers flag, such as "*"
	// or "deployment,replicaset". If it is empty, no controller manager runs.
	Controllers string
	// APIServerArgs and ControllerManagerArgs are added to those programs' flags.
	APIServerArgs, ControllerManagerArgs []string
}

// ControlPlane is a running control plane. Stop it when done.
type ControlPlane struct {
	opts                           Options
	dir, token, etcdURL, port      string
	certificate                    []byte
	etcd, apiServer, controllerMgr *process
}

// Start returns once the API server is ready and the controller manager, if
// there is one, is running. If it fails, it leaves nothing behind.
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	dir, err := os.MkdirTemp("", "rollcheck-controlplane-")
	if err != nil {
		return nil, err
	}
	c := &ControlPlane{opts: opts, dir: dir, token: rand.Text()}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	c.port, c.etcdURL = ports[0], "http://127.0.0.1:"+ports[1]
	if err := c.writeCredentials(); err != nil {
		return err
	}
	peer := "http://127.0.0.1:" + ports[2]
	// A watch with no resource version waits up to three seconds for the API server's cache to catch
	// up. An etcd before 3.4.31 cannot be asked for its progress, so it must tell unasked. This is
	// a variable, since later versions rename the flag, and would refuse it.
	env := []string{"ETCD_EXPERIMENTAL_WATCH_PROGRESS_NOTIFY_INTERVAL=1s"}
	c.etcd, err = startProcess(c.dir, filepath.Join(c.opts.Bin, "etcd"), env,
		"--data-dir="+c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+c.etcdURL, "--advertise-client-urls="+c.etcdURL,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}
	err = c.etcd.await(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+ports[1])
		if err != nil {
			return err
		}
		return conn.Close()
	})
	if err != nil {
		return err
	}
	return c.Restart(ctx, c.opts.Bin)
}

// Restart replaces the API server and the controller manager with those in
// bin, over the same etcd, as an upgrade does. Config stays valid.
func (c *ControlPlane) Restart(ctx context.Context, bin string) error {
	c.controllerMgr.stop()
	c.apiServer.stop()
	client, err := kubernetes.NewForConfig(c.Config())
	if err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, bin, client); err != nil || c.opts.Controllers == "" {
		return err
	}
	return c.startControllerManager(ctx, bin, client)
}

func (c *ControlPlane) startAPIServer(ctx context.Context, bin string, client kubernetes.Interface) (err error) {
	c.apiServer, err = startProcess(c.dir, filepath.Join(bin, "kube-apiserver"), nil, slices.Concat([]string{
		"--etcd-servers=" + c.etcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + c.port,
		"--endpoint-reconciler-type=none", // it refuses a loopback address
		"--tls-cert-file=" + c.path("tls.crt"), "--tls-private-key-file=" + c.path("tls.key"),
		"--token-auth-file=" + c.path("tokens.csv"), "--anonymous-auth=false", "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path("tls.key"), "--service-account-signing-key-file=" + c.path("tls.key"),
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged=true",
	}, c.opts.APIServerArgs)...)
	if err != nil {
		return err
	}
	return c.apiServer.await(ctx, func(ctx context.Context) error {
		if err := client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
			return err
		}
		_, err := client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return err
	})
}

// startControllerManager knows that it runs when it has taken its lease.
func (c *ControlPlane) startControllerManager(ctx context.Context, bin string, client kubernetes.Interface) (err error) {
	const name = "kube-controller-manager"
	leases := client.CoordinationV1().Leases(metav1.NamespaceSystem)
	if err := leases.Delete(ctx, name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	c.controllerMgr, err = startProcess(c.dir, filepath.Join(bin, name), nil, slices.Concat([]string{
		"--kubeconfig=" + c.Kubeconfig(), "--controllers=" + c.opts.Controllers, "--secure-port=0",
		"--root-ca-file=" + c.path("tls.crt"), "--service-account-private-key-file=" + c.path("tls.key"),
		"--flex-volume-plugin-dir=" + c.path("flexvolume"),
		"--kube-api-qps=1000", "--kube-api-burst=1000",
		// A busy machine must not cost it the lease.
		"--leader-elect-lease-duration=10m", "--leader-elect-renew-deadline=5m",
	}, c.opts.ControllerManagerArgs)...)
	if err != nil {
		return err
	}
	return c.controllerMgr.await(ctx, func(ctx context.Context) error {
		_, err := leases.Get(ctx, name, metav1.GetOptions{})
		return err
	})
}

// Config connects as a cluster administrator, with no rate limit.
func (c *ControlPlane) Config() *rest.Config {
	return &rest.Config{
		Host:            "https://127.0.0.1:" + c.port,
		BearerToken:     c.token,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.certificate},
		QPS:             -1,
	}
}

// Kubeconfig returns the path of a file that says what Config does.
func (c *ControlPlane) Kubeconfig() string { return c.path("kubeconfig") }

// Stop ends the programs and removes their files.
func (c *ControlPlane) Stop() error {
	c.controllerMgr.stop()
	c.apiServer.stop()
	c.etcd.stop()
	return os.RemoveAll(c.dir)
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.dir, name) }

func (c *ControlPlane) writeCredentials() error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	c.certificate = certificate
	const name = "e2e"
	return errors.Join(
		cert.WriteCert(c.path("tls.crt"), certificate),
		keyutil.WriteKey(c.path("tls.key"), key),
		os.WriteFile(c.path("tokens.csv"), []byte(c.token+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(clientcmdapi.Config{
			Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Config().Host, CertificateAuthorityData: certificate}},
			AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: c.token}},
			Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
			CurrentContext: name,
		}, c.Kubeconfig()),
	)
}

// freePorts holds each port until it has all of them, so that they differ.
func freePorts(n int) ([]string, error) {
	var ports []string
	for range n {
		l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, fmt.Errorf("finding a free port: %w", err)
		}
		defer l.Close()
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

package sim_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/client-go/util/cert"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/sim"
)

// asker has the ways by which an operator reaches the pod demo-0.
type asker struct {
	ctrl.Manager
	ctx context.Context
	*kubernetes.Clientset
	pod *corev1.Pod
}

func (a asker) request(subresource string) *rest.Request {
	return a.CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name("demo-0").SubResource(subresource)
}

func (a asker) exec(webSocket bool, command ...string) (string, error) {
	address := a.request("exec").VersionedParams(&corev1.PodExecOptions{Command: command, Stdin: true, Stdout: true}, scheme.ParameterCodec).URL()
	executor, err := remotecommand.NewSPDYExecutor(a.GetConfig(), http.MethodPost, address)
	if webSocket {
		executor, err = remotecommand.NewWebSocketExecutor(a.GetConfig(), http.MethodGet, address.String())
	}
	if err != nil {
		return "", err
	}
	var stdout strings.Builder
	err = executor.StreamWithContext(a.ctx, remotecommand.StreamOptions{Stdin: strings.NewReader("input"), Stdout: &stdout})
	return stdout.String(), err
}

func (a asker) forward(webSocket bool) (string, error) {
	address := a.request("portforward").URL()
	transport, upgrader, err := spdy.RoundTripperFor(a.GetConfig())
	dialer := spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, address)
	if webSocket {
		dialer, err = portforward.NewSPDYOverWebsocketDialer(address, a.GetConfig())
	}
	if err != nil {
		return "", err
	}
	conn, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	var data io.ReadWriter
	for _, kind := range []string{corev1.StreamTypeError, corev1.StreamTypeData} {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, "8080")
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		if data, err = conn.CreateStream(headers); err != nil {
			return "", err
		}
	}
	if _, err := io.WriteString(data, "GET /name HTTP/1.0\r\n\r\n"); err != nil {
		return "", err
	}
	return text(io.ReadAll(data))
}

func (a asker) get(address string, trusted []byte) (string, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(trusted)
	// The certificate was made on the wall clock, long after the run's own year.
	config := &tls.Config{RootCAs: roots, Time: func() time.Time { return certified }}
	web := &http.Client{Transport: &http.Transport{DialContext: sim.Dialer(a.Manager), TLSClientConfig: config}}
	response, err := web.Get(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

var certified = time.Now()

func text(data []byte, err error) (string, error) { return string(data), err }

// askingOnce is the toy, which also asks a question once demo-0 is ready.
func askingOnce(question func(asker)) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		plain, asked := toy{}.on(mgr), false
		return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			pod := &corev1.Pod{}
			if err := plain.Get(ctx, client.ObjectKey{Namespace: "default", Name: "demo-0"}, pod); err == nil && history.Available(pod) && !asked {
				asked = true
				question(asker{mgr, ctx, kubernetes.NewForConfigOrDie(mgr.GetConfig()), pod})
			}
			return plain.Reconcile(ctx, request)
		}))
	}
}

func TestPodsAnswerByEveryWay(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("demo.default.svc", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := parse(t, fmt.Sprintf(`
- release: v1
- apply:
  - {apiVersion: v1, kind: Secret, metadata: {name: demo-tls}, stringData: {tls.crt: %q, tls.key: %q}}
  - {apiVersion: v1, kind: Service, metadata: {name: demo}, spec: {selector: {app: demo}, ports: [{name: web, port: 80, targetPort: 8080}, {name: tls, port: 443}]}}
  - {apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {replicas: 1, image: "app:1"}}`, certificate, key))
	rules := []sim.PodRule{
		{Selector: "app=other", Exec: []sim.ExecReply{{Stdout: "another pod"}}},
		{
			Selector: "app=demo", Log: "started",
			Exec: []sim.ExecReply{{Match: "dbctl status", Stdout: "{{.metadata.name}} is up"}, {Match: "dbctl drop", Exit: 3}},
			HTTP: []sim.HTTPReply{
				{Port: 8080, Path: "/name", Body: "{{.metadata.name}}"},
				{Port: 8080, Path: "/jobs/*", Status: http.StatusAccepted},
				{Port: 443, TLS: true, Secret: "{{.metadata.labels.app}}-tls", Body: "in private"},
			},
		},
	}
	cases := map[string]struct {
		ask  func(asker) (string, error)
		want string
	}{
		"exec over SPDY":        {func(a asker) (string, error) { return a.exec(false, "dbctl", "status") }, "demo-0 is up<nil>"},
		"exec over a WebSocket": {func(a asker) (string, error) { return a.exec(true, "dbctl", "status") }, "demo-0 is up<nil>"},
		"an exit status":        {func(a asker) (string, error) { return a.exec(true, "dbctl", "drop") }, "exit code 3"},
		"an exec with no rule":  {func(a asker) (string, error) { return a.exec(false, "sync") }, "<nil>"},
		"a forward over SPDY":   {func(a asker) (string, error) { return a.forward(false) }, "demo-0<nil>"},
		"a tunnelled forward":   {func(a asker) (string, error) { return a.forward(true) }, "demo-0<nil>"},
		"a pod's address":       {func(a asker) (string, error) { return a.get("http://"+a.pod.Status.PodIP+":8080/name", nil) }, "200 demo-0<nil>"},
		"a Service's name":      {func(a asker) (string, error) { return a.get("http://demo/jobs/1", nil) }, "202 <nil>"},
		"HTTPS":                 {func(a asker) (string, error) { return a.get("https://demo.default.svc", certificate) }, "200 in private<nil>"},
		"a path with no rule":   {func(a asker) (string, error) { return a.get("http://demo/other", nil) }, "404 "},
		"a port with no rule":   {func(a asker) (string, error) { return a.get("http://"+a.pod.Status.PodIP+":9", nil) }, "connection refused"},
		"a name outside":        {func(a asker) (string, error) { return a.get("http://example.com", nil) }, "no such host"},
		"the log": {func(a asker) (string, error) {
			return text(a.CoreV1().Pods("default").GetLogs("demo-0", &corev1.PodLogOptions{}).DoRaw(a.ctx))
		}, "started<nil>"},
		"a Service's proxy": {func(a asker) (string, error) {
			return text(a.CoreV1().Services("default").ProxyGet("http", "demo", "web", "/name", nil).DoRaw(a.ctx))
		}, "demo-0<nil>"},
		"a pod's proxy": {func(a asker) (string, error) {
			return text(a.CoreV1().Pods("default").ProxyGet("https", "demo-0", "443", "/", nil).DoRaw(a.ctx))
		}, "in private<nil>"},
	}
	got := map[string]string{}
	options := releases(askingOnce(func(a asker) {
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			reply, err := cases[name].ask(a)
			got[name] = fmt.Sprintf("%s%v", reply, err)
		}
	}))
	options.Pods = rules
	wantOutcome(t, run(t, s, options), sim.Passed, "assumed to succeed, with no output: exec sync")
	for name, c := range cases {
		if !strings.Contains(got[name], c.want) {
			t.Errorf("%s: got %q, want %q", name, got[name], c.want)
		}
	}
}

func TestAConnectionToAPodCanBeFailed(t *testing.T) {
	var errs []error
	options := releases(askingOnce(func(a asker) {
		for range 2 {
			_, err := a.get("http://"+a.pod.Status.PodIP+":8080", nil)
			errs = append(errs, err)
		}
	}))
	options.Pods = []sim.PodRule{{HTTP: []sim.HTTPReply{{Port: 8080}}}}
	wantOutcome(t, run(t, parse(t, `
- release: v1
- fail: {verb: connect}
- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {replicas: 1, image: "app:1"}}`), options), sim.Passed)
	if len(errs) < 2 || !errors.Is(errs[0], syscall.ECONNREFUSED) || errs[1] != nil {
		t.Errorf("want the first connection refused, and the second answered; got %v", errs)
	}
}

func TestAWatchEndsAtItsTimeout(t *testing.T) {
	var lasted time.Duration
	run(t, story(t, ""), releases(askingOnce(func(a asker) {
		began := time.Now()
		watch, err := a.CoreV1().Secrets("default").Watch(a.ctx, metav1.ListOptions{TimeoutSeconds: new(int64(30))})
		if err == nil {
			<-watch.ResultChan()
			lasted = time.Since(began).Round(time.Second)
		}
	})))
	if lasted != 30*time.Second {
		t.Errorf("it lasted %v", lasted)
	}
}

func TestAPodIsUnreadyUntilItIsStarted(t *testing.T) {
	s := parse(t, `
- release: v1
- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {replicas: 1, image: "app:1"}}`)
	for path, want := range map[string]sim.Verdict{"/start": sim.Passed, "/status": sim.Findings} {
		options := releases(func(mgr ctrl.Manager) error {
			plain := toy{}.on(mgr)
			return watchApps(mgr, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				pod := &corev1.Pod{}
				if err := plain.Get(ctx, client.ObjectKey{Namespace: "default", Name: "demo-0"}, pod); err == nil && pod.Status.PodIP != "" {
					_, _ = asker{Manager: mgr}.get("http://"+pod.Status.PodIP+":8080"+path, nil) // The verdict tells.
				}
				return plain.Reconcile(ctx, request)
			}))
		})
		options.Pods = []sim.PodRule{{HTTP: []sim.HTTPReply{{Port: 8080, Path: "/start", Starts: true}, {Port: 8080}}}}
		wantOutcome(t, run(t, s, options), want)
	}
}

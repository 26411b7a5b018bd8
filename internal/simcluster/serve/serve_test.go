package serve

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lines is a log that a test can wait on.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func TestRun(t *testing.T) {
	path, logged, done := filepath.Join(t.TempDir(), "kubeconfig"), make(lines, 8), make(chan error)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	go func() { done <- Run(ctx, Options{Kubeconfig: path, Log: logged}) }()
	select {
	case <-logged:
	case err := <-done:
		t.Fatal(err)
	}

	info, err := os.Stat(path)
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the kubeconfig's mode is %v", info.Mode())
	}
	config, err := clientcmd.BuildConfigFromFlags("", path)
	check(t, err)
	core := kubernetes.NewForConfigOrDie(config).CoreV1()
	nodes, err := core.Nodes().Watch(t.Context(), metav1.ListOptions{})
	check(t, err)
	if _, open := <-nodes.ResultChan(); !open {
		t.Error("the watch showed no node")
	}

	for _, token := range []string{"", "not-this-run's"} {
		stranger := rest.AnonymousClientConfig(config)
		stranger.BearerToken = token
		if _, err := kubernetes.NewForConfigOrDie(stranger).ServerVersion(); !apierrors.IsUnauthorized(err) {
			t.Errorf("with the token %q: got %v", token, err)
		}
	}

	anonymous := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(config)).RESTClient()
	check(t, anonymous.Get().AbsPath("/version").SetHeader("Authorization", "bearer "+config.BearerToken).Do(ctx).Error())

	err = core.RESTClient().Get().AbsPath("/api/v1/namespaces/default/pods/a/log").Do(ctx).Error()
	if line := <-logged; err == nil || !strings.Contains(line, "log subresource") {
		t.Errorf("asking for logs: got %v, and logged %q", err, line)
	}

	// The watch is still open, and must not hold up the exit.
	interrupt()
	check(t, <-done)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the kubeconfig after exit: got %v", err)
	}
}

func TestKubeconfigsOfOthersAreLeftAlone(t *testing.T) {
	earlier, current := &Endpoint{URL: "https://127.0.0.1:1", Token: "earlier"}, &Endpoint{URL: "https://127.0.0.1:2", Token: "current"}
	edited := func(edit func(*clientcmdapi.Config)) func(string) error {
		return func(path string) error {
			check(t, earlier.WriteKubeconfig(path))
			config := clientcmd.GetConfigFromFileOrDie(path)
			edit(config)
			return clientcmd.WriteToFile(*config, path)
		}
	}
	for _, tc := range []struct {
		name     string
		prepare  func(path string) error
		replaced bool
	}{
		{"empty", func(path string) error { return os.WriteFile(path, nil, 0o644) }, true},
		{"from an earlier run", earlier.WriteKubeconfig, true},
		{"with its namespace set", edited(func(c *clientcmdapi.Config) { c.Contexts[name].Namespace = "mine" }), true},
		{"with a cluster added", edited(func(c *clientcmdapi.Config) { c.Clusters["mine"] = &clientcmdapi.Cluster{} }), false},
		{"with the same names", edited(func(c *clientcmdapi.Config) { c.Clusters[name].Extensions = nil }), false},
		{"not a kubeconfig", func(path string) error { return os.WriteFile(path, []byte("notes"), 0o644) }, false},
		{"a link", func(path string) error { return os.Symlink(path+".target", path) }, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "kubeconfig")
			check(t, tc.prepare(path))
			before, _ := os.ReadFile(path)
			check(t, current.removeKubeconfig(path))
			if _, err := os.Lstat(path); err != nil {
				t.Fatalf("removed though another wrote it: %v", err)
			}
			err := current.WriteKubeconfig(path)
			after, _ := os.ReadFile(path)
			if changed := string(after) != string(before); (err == nil) != tc.replaced || changed != tc.replaced {
				t.Errorf("got %v, and changed = %v; want replaced = %v", err, changed, tc.replaced)
			}
		})
	}
}

func TestTheUsersKubeconfigIsNeverCreated(t *testing.T) {
	home, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	t.Setenv("HOME", home)
	check(t, os.Mkdir(filepath.Join(home, ".kube"), 0o700))
	check(t, os.Symlink(home, link))
	t.Chdir(filepath.Join(home, ".kube"))
	for _, path := range []string{filepath.Join(home, ".kube/config"), filepath.Join(link, ".kube/config"), "config"} {
		if err := new(Endpoint).WriteKubeconfig(path); err == nil || !strings.Contains(err.Error(), "your own kubeconfig") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestOnlyLocalWebhooksAreDialled(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	defer server.Close()
	g := &gaps{log: log.New(io.Discard, "", 0)}
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})

	transport, err := g.dialWebhook(admissionregistrationv1.WebhookClientConfig{URL: &server.URL, CABundle: authority})
	check(t, err)
	response, err := transport.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, nil))
	check(t, err)
	check(t, response.Body.Close())
	if response.StatusCode != http.StatusTeapot {
		t.Errorf("the local webhook answered %s", response.Status)
	}
	// dialWebhook opens no connection, so nothing is sent to these.
	for _, config := range []admissionregistrationv1.WebhookClientConfig{
		{URL: new("https://hooks.invalid/"), CABundle: authority},
		{Service: &admissionregistrationv1.ServiceReference{Name: "hooks"}, CABundle: authority},
	} {
		if _, err := g.dialWebhook(config); err == nil || !strings.Contains(err.Error(), "does not model") {
			t.Errorf("%v: got %v", config, err)
		}
	}
}

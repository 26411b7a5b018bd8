package live

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

func object(t *testing.T, text string) map[string]any {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return decode(data)
}

// exchange sends one request through a view. In its texts, RUN- is the run's prefix.
// The server echoes the request's body if it has no reply.
func exchange(t *testing.T, method, path, body, reply string) (sentTo string, sent map[string]any, got string) {
	t.Helper()
	var v *view
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		sentTo, sent = strings.ReplaceAll(r.URL.RequestURI(), v.prefix, "RUN-"), decode(bytes.ReplaceAll(data, []byte(v.prefix), []byte("RUN-")))
		if reply != "" {
			data = []byte(strings.ReplaceAll(reply, "RUN-", v.prefix))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(data)
	}))
	defer server.Close()
	v, err := newView(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	v.hooks.url = "https://relay.invalid"
	request := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/yaml")
	response, err := v.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return sentTo, sent, string(data)
}

func TestRequestsStayInTheRunsNamespaces(t *testing.T) {
	for path, want := range map[string]string{
		"/api/v1/namespaces/kube-system/pods/a":                                  "/api/v1/namespaces/RUN-kube-system/pods/a",
		"/api/v1/namespaces/default":                                             "/api/v1/namespaces/RUN-default",
		"/api/v1/pods?fieldSelector=metadata.namespace%3Da":                      "/api/v1/pods?fieldSelector=metadata.namespace%3DRUN-a",
		"/api/v1/pods?fieldSelector=metadata.name%3Da":                           "/api/v1/pods?fieldSelector=metadata.name%3Da",
		"/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/it": "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/RUN-it",
	} {
		if got, _, _ := exchange(t, http.MethodGet, path, "", "{}"); got != want {
			t.Errorf("%s went to %s, want %s", path, got, want)
		}
	}
}

func TestOtherNamespacesAreNotThere(t *testing.T) {
	const ours, theirs, shown = `{"metadata":{"namespace":"RUN-a"}}`, `{"metadata":{"namespace":"a","name":"theirs"}}`, `{"metadata":{"namespace":"a"}}`
	if _, _, got := exchange(t, http.MethodGet, "/api/v1/secrets", "", `{"items":[`+theirs+","+ours+"]}"); got != `{"items":[`+shown+"]}" {
		t.Errorf("the list is %s", got)
	}
	event := func(object string) string { return fmt.Sprintf(`{"object":%s,"type":"ADDED"}`+"\n", object) }
	if _, _, got := exchange(t, http.MethodGet, "/api/v1/secrets?watch=true", "", event(theirs)+event(ours)); got != event(shown) {
		t.Errorf("the watch is %s", got)
	}
}

func TestAWebhookGoesToTheRelayAndReadsAsItWasWritten(t *testing.T) {
	const written = `
metadata: {name: hooks}
webhooks:
- clientConfig: {service: {namespace: system, name: operator}}
  namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [system]}]}`
	_, sent, got := exchange(t, http.MethodPost, "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", written, "")
	for _, want := range []string{`"name":"RUN-hooks"`, `"url":"https://relay.invalid/`, `"key":"` + runLabel, `["RUN-system"]`} {
		if !strings.Contains(string(encode(sent)), want) {
			t.Errorf("want %s in %s", want, encode(sent))
		}
	}
	if diff := cmp.Diff(object(t, written), decode([]byte(got))); diff != "" {
		t.Error(diff)
	}
}

func TestARoleCoversWhatItNamesThoughThatIsRenamed(t *testing.T) {
	const written = `
metadata: {name: operator}
rules:
- {resources: [secrets, validatingwebhookconfigurations], resourceNames: [hooks], verbs: [patch]}
- {resources: [secrets], resourceNames: [other], verbs: [get]}`
	_, sent, got := exchange(t, http.MethodPost, "/apis/rbac.authorization.k8s.io/v1/clusterroles", written, "")
	for _, want := range []string{`["hooks","RUN-hooks"]`, `["other"]`} {
		if !strings.Contains(string(encode(sent)), want) {
			t.Errorf("want %s in %s", want, encode(sent))
		}
	}
	if diff := cmp.Diff(object(t, written), decode([]byte(got))); diff != "" {
		t.Error(diff)
	}
}

func TestAPatchOfWebhooksNeedsJustTheVerbPatch(t *testing.T) {
	for allowed, want := range map[string]int{http.MethodPatch: http.StatusOK, http.MethodPut: http.StatusForbidden} {
		stored := []byte(`{"metadata":{"name":"hooks"}}`)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Impersonate-User") != "" && r.Method != allowed {
				w.WriteHeader(http.StatusForbidden)
			} else if !r.URL.Query().Has("dryRun") {
				stored, _ = io.ReadAll(r.Body)
			}
			_, _ = w.Write(stored)
		}))
		t.Cleanup(server.Close)
		v, err := newView(&rest.Config{Host: server.URL})
		if err != nil {
			t.Fatal(err)
		}
		const path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/hooks"
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPatch, path, strings.NewReader(`{"metadata":{"labels":{"patched":"yes"}}}`))
		request.Header.Set("Content-Type", "application/merge-patch+json")
		request.Header.Set("Impersonate-User", "system:serviceaccount:system:operator")
		response, err := v.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if response.StatusCode != want || bytes.Contains(stored, []byte("patched")) != (want == http.StatusOK) {
			t.Errorf("allowed to %s, it got %s, and left %s", allowed, response.Status, stored)
		}
	}
}

func TestAStandInAsksForNothingAndReadsAsItWasWritten(t *testing.T) {
	const written = `
metadata: {name: trainer}
spec:
  initContainers: [{name: fetch, image: "fetch:1", resources: {}}]
  containers:
  - {name: app, image: "cuda:12", command: [train], resources: {limits: {nvidia.com/gpu: "8"}}, readinessProbe: {httpGet: {port: 80}}}
  - {name: bad, image: "registry.invalid/bad:1", resources: {}}`
	s, pod := &standIns{image: pause}, &unstructured.Unstructured{Object: object(t, written)}
	// Admission sees a pod again at each update.
	for range 2 {
		s.disguise(pod)
	}
	if diff := cmp.Diff(object(t, `
initContainers: [{name: fetch, image: "`+pause+`", imagePullPolicy: IfNotPresent, command: [/pause], args: [-v], resources: {}}]
containers:
- {name: app, image: "`+pause+`", imagePullPolicy: IfNotPresent, command: [/pause], resources: {}}
- {name: bad, image: "`+absent+`", imagePullPolicy: Never, command: [/pause], resources: {}}
readinessGates: [{conditionType: rollcheck.dev/ready}]`), pod.Object["spec"]); diff != "" {
		t.Error(diff)
	}
	s.reveal(pod)
	if diff := cmp.Diff(object(t, written), pod.Object); diff != "" {
		t.Error(diff)
	}
}

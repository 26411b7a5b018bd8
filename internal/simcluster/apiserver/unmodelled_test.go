package apiserver_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

func TestUnmodelledRequestsAreNamed(t *testing.T) {
	for path, want := range map[string]string{
		"/api/v1/namespaces/default/pods/a/exec":                             "the exec subresource of pods",
		"/api/v1/namespaces/default/services/s:80/proxy/a/b/c":               "the proxy subresource of services",
		"/api/v1/namespaces/default/pods/a/resize":                           "the resize subresource of pods",
		"/api/v1/namespaces/default/pods/a/ephemeralcontainers":              "the ephemeralcontainers subresource of pods",
		"/api/v1/namespaces/default/pods/a/portforward":                      "the portforward subresource of pods",
		"/api/v1/namespaces/default/pods/a/attach":                           "the attach subresource of pods",
		"/apis/certificates.k8s.io/v1/certificatesigningrequests/a/approval": "the approval subresource of certificatesigningrequests",
		"/api/v1/namespaces/default/bindings":                                "the bindings API",
		"/api/v1/componentstatuses":                                          "the componentstatuses API",
		"/apis/apiregistration.k8s.io/v1/apiservices":                        "aggregated APIs (APIService)",
		"/apis/monitoring.coreos.com/v1/servicemonitors":                     "",
		"/api/v1/namespaces/default/pods/a/nonsense":                         "",
	} {
		c := newCluster(t, apiserver.Options{})
		err := c.CoreV1().RESTClient().Post().AbsPath(path).Do(c.ctx).Error()
		equal(t, "observed for "+path, strings.Join(c.unmodelled, ";"), want)
		equal(t, "refusals for "+path, c.refusals, nil)
		if want == "" {
			refused(t, path, err, metav1.StatusReasonNotFound)
		} else if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that names %s", path, err, want)
		}
	}
}

func TestUnmodelledPathsAreNamed(t *testing.T) {
	for _, path := range []string{"/metrics", "/.well-known/openid-configuration", "/openid/v1/jwks"} {
		c := newCluster(t, apiserver.Options{})
		if err := c.CoreV1().RESTClient().Get().AbsPath(path).Do(c.ctx).Error(); err == nil || !strings.Contains(err.Error(), "does not model the API server's "+path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestUnenforcedRulesAreNamedWhenTheyWouldApply(t *testing.T) {
	const policies = "apiVersion: admissionregistration.k8s.io/v1, metadata: {name: p}, "
	for want, manifests := range map[string][]string{
		"ResourceQuota default/q": {`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: "1"}}}`},
		"LimitRange default/l":    {`{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, default: {cpu: "1"}}]}}`},
		"Pod Security":            {`{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {pod-security.kubernetes.io/enforce: restricted}}}`},
		"ValidatingAdmissionPolicyBinding p": {
			`{` + policies + `kind: ValidatingAdmissionPolicyBinding, spec: {policyName: p, validationActions: [Deny]}}`,
			`{` + policies + `kind: ValidatingAdmissionPolicy, spec: {validations: [{expression: "false"}],
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}}}`,
		},
	} {
		c := newCluster(t, apiserver.Options{})
		c.install(manifests...)
		must(c.AppsV1().Deployments("default").Create(c.ctx, newDeployment("d"), create))
		equal(t, "observed before it applies", c.unmodelled, nil)
		c.createPods("a")
		if len(c.unmodelled) != 1 || !strings.Contains(c.unmodelled[0], want) || !strings.Contains(strings.Join(c.warnings, ""), want) {
			t.Errorf("observed %q and warned %q, want both to name %s", c.unmodelled, c.warnings, want)
		}
	}
}

func TestConflictingDefinitionIsNamed(t *testing.T) {
	c := newCluster(t, apiserver.Options{})
	c.install(widgets)
	rival := strings.ReplaceAll(widgets, "widgets", "rivals")
	for _, err := range []error{
		must(bundle(rival)).Install(c.ctx, c.server),
		errOf(c.dynamic.Resource(definitionsResource).Create(c.ctx, parse(rival), create)),
	} {
		if err == nil || !strings.Contains(err.Error(), "rivals.example.com with widgets.example.com") {
			t.Errorf("a second definition of Widget: got %v", err)
		}
	}
	equal(t, "refusals", c.refusals, nil)
}

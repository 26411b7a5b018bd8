package apiserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

// hooked is a cluster with a webhook server whose paths do what they say.
type hooked struct {
	*cluster
	calls []string
}

func inHooked(t *testing.T, test func(*testing.T, *hooked)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		h := &hooked{}
		h.cluster = newCluster(t, apiserver.Options{Webhooks: func(registration.WebhookClientConfig) (http.RoundTripper, error) {
			return memwire.Transport(h), nil
		}})
		test(t, h)
	})
}

func (h *hooked) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	ok(json.NewDecoder(r.Body).Decode(&review))
	name := r.URL.Path[1:]
	h.calls = append(h.calls, name)
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	switch name {
	case "sidecar":
		review.Response.Patch = []byte(`[{"op":"add","path":"/spec/containers/-","value":{"name":"side","image":"s"}}]`)
	case "warn":
		review.Response.Warnings = []string{"careful"}
	case "deny":
		review.Response.Allowed, review.Response.Result = false, &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden}
	case "hang":
		<-r.Context().Done()
	case "meddle":
		if len(h.calls) == 1 {
			h.label("a", "meddled")
		}
	}
	ok(json.NewEncoder(w).Encode(review))
}

// register takes, for each webhook, its path and then any more fields.
func (h *hooked) register(kind, operation string, hooks ...string) {
	for i, hook := range hooks {
		path, more, _ := strings.Cut(hook, ",")
		hooks[i] = fmt.Sprintf(`{name: %s.example.com, sideEffects: None, admissionReviewVersions: [v1],
  clientConfig: {service: {namespace: system, name: hooks, path: /%[1]s}},
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [%s]}], %s}`, path, operation, more)
	}
	h.install(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: %sWebhookConfiguration, metadata: {name: hooks}, webhooks: [%s]}`,
		kind, strings.Join(hooks, ",")))
}

func TestMutatingWebhooks(t *testing.T) {
	inHooked(t, func(t *testing.T, h *hooked) {
		h.register("Mutating", "CREATE", "again, reinvocationPolicy: IfNeeded", "warn", "sidecar", "last, reinvocationPolicy: IfNeeded")
		side := must(h.pods.Create(h.ctx, newPod("a"), create)).Spec.Containers[1]
		equal(t, "calls", h.calls, []string{"again", "warn", "sidecar", "last", "again", "last"})
		equal(t, "sidecar defaulted", side.ImagePullPolicy, corev1.PullAlways)
		equal(t, "sidecar's token mounts", len(side.VolumeMounts), 1)
		equal(t, "warnings", h.warnings, []string{"careful"})
	})
}

func TestWhichWebhooksRefuse(t *testing.T) {
	const denied, failed, allowed = metav1.StatusReasonForbidden, metav1.StatusReasonInternalError, ""
	for _, tc := range []struct {
		operation, hook string
		want            metav1.StatusReason
		takes           time.Duration
	}{
		{"CREATE", "deny", denied, 0},
		{"UPDATE", "deny", allowed, 0},
		{"CREATE", "deny, failurePolicy: Ignore", denied, 0},
		{"CREATE", "deny, objectSelector: {matchLabels: {app: web}}", denied, 0},
		{"CREATE", "deny, objectSelector: {matchLabels: {app: db}}", allowed, 0},
		{"CREATE", "deny, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}", denied, 0},
		{"CREATE", "deny, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: other}}", allowed, 0},
		{"CREATE", `deny, matchConditions: [{name: c, expression: "request.userInfo.username == 'tester' && oldObject == null"}]`, denied, 0},
		{"CREATE", `deny, matchConditions: [{name: c, expression: "object.metadata.name != 'a'"}]`, allowed, 0},
		{"CREATE", `allow, matchConditions: [{name: c, expression: "object.missing == 1"}]`, denied, 0},
		{"CREATE", "hang", failed, 10 * time.Second},
		{"CREATE", "hang, timeoutSeconds: 3, failurePolicy: Ignore", allowed, 3 * time.Second},
	} {
		t.Run(tc.operation+" "+tc.hook, func(t *testing.T) {
			inHooked(t, func(t *testing.T, h *hooked) {
				h.register("Validating", tc.operation, tc.hook)
				start := time.Now()
				if _, err := h.pods.Create(h.ctx, newPod("a"), create); tc.want != allowed {
					refused(t, "create", err, tc.want)
				} else if err != nil {
					t.Error(err)
				}
				equal(t, "time taken", time.Since(start), tc.takes)
			})
		})
	}
}

func TestWebhookGuardsDeletesUntilRemoved(t *testing.T) {
	inHooked(t, func(t *testing.T, h *hooked) {
		h.register("Validating", "DELETE", "deny")
		h.createPods("a")
		refused(t, "delete", h.pods.Delete(h.ctx, "a", remove), metav1.StatusReasonForbidden)
		ok(h.AdmissionregistrationV1().ValidatingWebhookConfigurations().Delete(h.ctx, "hooks", remove))
		ok(h.pods.Delete(h.ctx, "a", remove))
	})
}

func TestPatchStartsOverAfterLosingARace(t *testing.T) {
	inHooked(t, func(t *testing.T, h *hooked) {
		h.createPods("a")
		h.register("Validating", "UPDATE", "meddle")
		pod := must(h.pods.Patch(h.ctx, "a", types.MergePatchType, []byte(`{"metadata":{"labels":{"mine":"yes"}}}`), patch))
		equal(t, "labels", pod.Labels, map[string]string{"app": "meddled", "mine": "yes"})
	})
}

func TestPodAdmission(t *testing.T) {
	c := newCluster(t, apiserver.Options{})
	c.install(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 7, globalDefault: true}`,
		`{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gpu}, handler: gpu, scheduling: {nodeSelector: {gpu: "yes"}}}`,
		`{apiVersion: v1, kind: ServiceAccount, metadata: {name: bare}, automountServiceAccountToken: false}`)
	admit := func(edit func(*corev1.PodSpec)) (corev1.PodSpec, error) {
		pod := newPod("a")
		edit(&pod.Spec)
		pod, err := c.pods.Create(c.ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return pod.Spec, err
	}
	spec := must(admit(func(s *corev1.PodSpec) { s.RuntimeClassName = new("gpu") }))
	equal(t, "token mount", spec.Containers[0].VolumeMounts[0].Name, spec.Volumes[0].Name)
	equal(t, "tolerations", len(spec.Tolerations), 2)
	equal(t, "priority", *spec.Priority, 7)
	equal(t, "node selector", spec.NodeSelector, map[string]string{"gpu": "yes"})
	equal(t, "volumes with no token", must(admit(func(s *corev1.PodSpec) { s.ServiceAccountName = "bare" })).Volumes, nil)

	refused(t, "no account", errOf(admit(func(s *corev1.PodSpec) { s.ServiceAccountName = "none" })), metav1.StatusReasonForbidden)
	refused(t, "no priority class", errOf(admit(func(s *corev1.PodSpec) { s.PriorityClassName = "none" })), metav1.StatusReasonForbidden)
	refused(t, "no runtime class", errOf(admit(func(s *corev1.PodSpec) { s.RuntimeClassName = new("none") })), metav1.StatusReasonForbidden)
}

func TestClaimAdmission(t *testing.T) {
	c := newCluster(t, apiserver.Options{})
	c.install(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/disk, metadata: {name: fixed, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`,
		`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	claims := c.CoreV1().PersistentVolumeClaims("default")
	claim := must(claims.Patch(c.ctx, "data", types.MergePatchType, []byte(`{"status":{"phase":"Bound"}}`), patch, "status"))
	equal(t, "class", claim.Spec.StorageClassName, new("fixed"))
	equal(t, "finalizers", claim.Finalizers, []string{"kubernetes.io/pvc-protection"})
	claim.Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("2Gi")
	refused(t, "expansion", errOf(claims.Update(c.ctx, claim, update)), metav1.StatusReasonForbidden)
}

//go:build e2e

package e2e

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/e2e/compare"
	"github.com/rollcheck/rollcheck/e2e/generate"
	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

// These specs cover what the generator does not reach: webhooks, versions of
// custom resources, size limits and malformed requests.
var _ = Describe("The API server, given written requests", Label("exchanges"), Ordered, ContinueOnFailure, func() {
	var pair *compare.Pair

	BeforeAll(func(ctx SpecContext) {
		hooks := httptest.NewTLSServer(webhooks())
		DeferCleanup(hooks.Close)
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hooks.Certificate().Raw})
		manifests := strings.NewReplacer("$URL", hooks.URL, "$CA", base64.StdEncoding.EncodeToString(authority)).
			Replace(testdata("widgets.yaml") + "---\n" + testdata("webhooks.yaml"))

		actual := startReal(ctx, version, controlplane.Options{}).Config()
		sim := simulated(apiserver.New(apiserver.Options{
			Version: version,
			Webhooks: func(registration.WebhookClientConfig) (http.RoundTripper, error) {
				return hooks.Client().Transport, nil
			},
		}))
		extend(ctx, actual, manifests)
		extend(ctx, sim, manifests)
		var err error
		pair, err = compare.NewPair(actual, sim, version)
		Expect(err).NotTo(HaveOccurred())
	})

	for i, section := range strings.Split(testdata("exchanges.txt"), "\n== ")[1:] {
		title, lines, _ := strings.Cut(strings.TrimSpace(section), "\n")
		It("agrees on "+title, func(ctx SpecContext) {
			script := generate.Script{Last: parseRequest(fmt.Sprintf("POST $configmaps {metadata: {name: end-%d}}", i))}
			for line := range strings.Lines(lines) {
				request := parseRequest(line)
				script.Steps = append(script.Steps, func(*generate.Memory) generate.Request { return request })
			}
			result, err := pair.Play(ctx, script)
			Expect(err).NotTo(HaveOccurred())
			GinkgoWriter.Println("status codes:", result.Codes)
			if d := result.Difference; d != nil {
				Fail("they differ at " + d.At + "\n    " + strings.Join(d.Lines, "\n    "))
			}
		})
	}
})

// extend returns once the manifests are in effect: a real server learns of them
// through informers.
func extend(ctx context.Context, config *rest.Config, manifests string) {
	for manifest := range strings.SplitSeq(manifests, "---\n") {
		var o unstructured.Unstructured
		Expect(yaml.Unmarshal([]byte(manifest), &o)).To(Succeed())
		resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
		Expect(dynamic.NewForConfigOrDie(config).Resource(resource).Create(ctx, &o, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	}
	core := kubernetes.NewForConfigOrDie(config).CoreV1()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	Expect(core.ServiceAccounts("default").Create(ctx, account, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
	for _, hook := range []string{"broken", "deny"} {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "probe", Labels: map[string]string{"hook": hook}}}
		Eventually(func() error {
			_, err := core.ConfigMaps("default").Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return err
		}, "1m", "50ms").Should(MatchError(ContainSubstring(hook + ".example.com")))
	}
	for _, resource := range []string{"widgets", "gadgets"} {
		Eventually(core.RESTClient().Get().AbsPath("/apis/example.com/v1", resource).Param("resourceVersion", "0").DoRaw, "1m", "50ms").
			WithArguments(ctx).ShouldNot(BeEmpty())
	}
}

var (
	requestLine = regexp.MustCompile(`^(\w+) (\S+) ?([a-z-]*) ?(.*)`)
	filler      = regexp.MustCompile(`\$(\d+)KiB`)
	collections = strings.NewReplacer(
		"$configmaps", "/api/v1/namespaces/default/configmaps",
		"$pods", "/api/v1/namespaces/default/pods",
		"$widgets", "/apis/example.com/v1/namespaces/default/widgets",
		"$definitions", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
	requestTypes = map[string]generate.Request{
		"":              {},
		"json":          {ContentType: "application/json-patch+json"},
		"merge":         {ContentType: "application/merge-patch+json"},
		"strategic":     {ContentType: "application/strategic-merge-patch+json"},
		"apply":         {ContentType: "application/apply-patch+yaml"},
		"text":          {ContentType: "text/plain"},
		"metadata":      {Accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"},
		"metadata-list": {Accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"},
	}
)

func parseRequest(line string) generate.Request {
	GinkgoHelper()
	parts := requestLine.FindStringSubmatch(line)
	Expect(parts).NotTo(BeNil(), line)
	Expect(requestTypes).To(HaveKey(parts[3]))
	target, err := url.Parse(collections.Replace(parts[2]))
	Expect(err).NotTo(HaveOccurred())
	request := requestTypes[parts[3]]
	request.Method, request.Path, request.Query = parts[1], target.Path, target.Query()
	body := filler.ReplaceAllStringFunc(parts[4], func(size string) string {
		n, _ := strconv.Atoi(filler.FindStringSubmatch(size)[1]) // the pattern has only digits
		return strings.Repeat("x", n<<10)
	})
	Expect(yaml.Unmarshal([]byte(body), &request.Body)).To(Succeed())
	return request
}

//go:build e2e

package confirm

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/realcluster/live"
	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
)

// artifact returns a path in the current spec's folder.
func artifact(name string) string {
	GinkgoHelper()
	folder := filepath.Join(*artifacts, regexp.MustCompile(`\W+`).ReplaceAllString(CurrentSpecReport().FullText(), "-"))
	Expect(os.MkdirAll(folder, 0o755)).To(Succeed())
	return filepath.Join(folder, name)
}

func onFailure(save func(SpecContext)) {
	DeferCleanup(func(ctx SpecContext) {
		if CurrentSpecReport().Failed() {
			save(ctx)
		}
	})
}

// saveOnFailure keeps a cluster's objects, Secrets apart, and its nodes' logs.
func saveOnFailure(provider provision.Provider, real *live.Site) {
	onFailure(func(ctx SpecContext) {
		GinkgoWriter.Println("logs and objects are in", artifact(""))
		if kind, ok := provider.(*provision.KindCluster); ok {
			if err := kind.CollectLogs(artifact("nodes")); err != nil {
				GinkgoWriter.Println("some logs are missing:", err)
			}
		}
		file, err := os.Create(artifact("objects.yaml"))
		Expect(err).NotTo(HaveOccurred())
		defer file.Close()
		config := *real.Config
		config.QPS = -1
		groups, _ := discovery.NewDiscoveryClientForConfigOrDie(&config).ServerPreferredResources() // Some are better than none.
		for _, group := range groups {
			version, _ := schema.ParseGroupVersion(group.GroupVersion)
			for _, resource := range group.APIResources {
				if !slices.Contains(resource.Verbs, "list") || resource.Name == "secrets" {
					continue
				}
				list, err := dynamic.NewForConfigOrDie(&config).Resource(version.WithResource(resource.Name)).List(ctx, metav1.ListOptions{})
				if err == nil && len(list.Items) > 0 {
					text, err := yaml.Marshal(list)
					Expect(err).NotTo(HaveOccurred())
					Expect(file.WriteString("---\n" + string(text))).Error().NotTo(HaveOccurred())
				}
			}
		}
	})
}

// keeping leaves a run's objects until the next run, for a failed spec to save.
type keeping struct{ provision.Provider }

func (k keeping) Provide(ctx context.Context, version string) (*live.Site, error) {
	real, err := k.Provider.Provide(ctx, version)
	if err == nil {
		real.Keep = true
		saveOnFailure(k.Provider, real)
	}
	return real, err
}

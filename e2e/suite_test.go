//go:build e2e

package e2e

import (
	"context"
	"flag"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

var (
	programs = flag.String("programs", "../.tools/kubernetes", "folder that holds VERSION/bin for each Kubernetes version")
	seed     = flag.Uint64("seed", 1, "seed of everything generated")
	only     = flag.String("only", "", "of what is generated, compare only these kinds or IDs, such as Job,o17,s4,r9; a script named by its ID prints its requests and replies")

	// version is the Kubernetes version under test.
	version = kinds.DefaultVersion
)

func init() {
	flag.Func("kubernetes", "Kubernetes version under test (default "+version.String()+")", func(s string) (err error) {
		version, err = kinds.ParseVersion(s)
		return err
	})
}

func TestConformance(t *testing.T) {
	RegisterFailHandler(Fail)
	ctrllog.SetLogger(GinkgoLogr)
	RunSpecs(t, "Conformance with Kubernetes "+version.String())
}

// named tells whether -only has an ID or a kind.
func named(word string) bool { return slices.Contains(strings.Split(*only, ","), word) }

// chosen tells whether a generated script or rollout is to be compared.
func chosen(id, kind string) bool { return *only == "" || named(id) || named(kind) }

// failFast tells whether one difference is enough.
func failFast() bool {
	config, _ := GinkgoConfiguration()
	return config.FailFast
}

// bin is the folder of a version's programs, kubectl among them.
func bin(v kinds.Version) string { return filepath.Join(*programs, v.String(), "bin") }

// startReal runs a real control plane until the spec ends or, if it is called
// in a BeforeAll, until the container does.
func startReal(ctx context.Context, v kinds.Version, opts controlplane.Options) *controlplane.ControlPlane {
	GinkgoHelper()
	opts.Bin = bin(v)
	plane, err := controlplane.Start(ctx, opts)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
	expectVersion(plane, v)
	return plane
}

// restartReal moves a control plane to another version.
func restartReal(ctx context.Context, plane *controlplane.ControlPlane, v kinds.Version) {
	GinkgoHelper()
	Expect(plane.Restart(ctx, bin(v))).To(Succeed())
	expectVersion(plane, v)
}

func expectVersion(plane *controlplane.ControlPlane, v kinds.Version) {
	GinkgoHelper()
	info, err := discovery.NewDiscoveryClientForConfigOrDie(plane.Config()).ServerVersion()
	Expect(err).NotTo(HaveOccurred())
	Expect(info.GitVersion).To(MatchRegexp(`^v%s\b`, v), "%s holds another version's programs", bin(v))
}

// simulated connects to a simulated API server, in memory.
func simulated(server http.Handler) *rest.Config {
	return &rest.Config{Host: "http://simulated.invalid", Transport: memwire.Transport(server), QPS: -1}
}

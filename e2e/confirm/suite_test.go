//go:build e2e

package confirm

import (
	"flag"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
)

var (
	clusterName = flag.String("cluster", provision.Kind, "kind or local")
	nodeImage   = flag.String("image", "", "the image of kind's nodes")
	programs    = flag.String("programs", "", "a folder with VERSION/bin/kube-apiserver and the rest")
	operator    = flag.String("operator", "", "the reference operator's program, built for the nodes")
	store       = flag.String("store", "", "the store's program")
	rollcheck   = flag.String("rollcheck", "", "rollcheck's program")
	artifacts   = flag.String("artifacts", "", "a folder for the table of verdicts, and for what failed specs leave")
)

// shared is the cluster of -cluster. It is made when a spec first needs it.
var shared provision.Provider

func TestConfirm(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Confirm")
}

var _ = BeforeSuite(func() {
	Expect(*artifacts).NotTo(BeEmpty(), "-artifacts is needed")
	shared = open(*clusterName)
})

func open(name string) provision.Provider {
	GinkgoHelper()
	options := provision.Options{Cluster: name, Programs: *programs, Progress: GinkgoWriter}
	if name == provision.Kind {
		options.KindImage = *nodeImage
	}
	provider, err := provision.Open(options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(provider.Close)
	return provider
}

// sharedKind is for the specs that only kind can run.
func sharedKind(ctx SpecContext) *provision.KindCluster {
	GinkgoHelper()
	kind, ok := shared.(*provision.KindCluster)
	Expect(ok).To(BeTrue(), "this spec needs -cluster kind")
	real, err := kind.Provide(ctx, "")
	Expect(err).NotTo(HaveOccurred())
	real.Sweep()
	saveOnFailure(kind, real)
	return kind
}

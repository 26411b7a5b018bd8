//go:build e2e

package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
)

var _ = Describe("A real control plane", Label("controlplane"), func() {
	It("keeps its objects and runs its controllers across a restart, and leaves nothing behind", func(ctx SpecContext) {
		plane := startReal(ctx, version, controlplane.Options{Controllers: "serviceaccount"})
		core := kubernetes.NewForConfigOrDie(plane.Config()).CoreV1()
		before, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "before"}}, metav1.CreateOptions{})
		Expect(err).NotTo(HaveOccurred())

		restartReal(ctx, plane, version)
		Expect(core.Namespaces().Get(ctx, "before", metav1.GetOptions{})).To(HaveField("UID", before.UID))
		Expect(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "after"}}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		Eventually(core.ServiceAccounts("after").Get, "1m", "100ms").WithArguments(ctx, "default", metav1.GetOptions{}).ShouldNot(BeNil())

		Expect(plane.Stop()).To(Succeed())
		Expect(filepath.Dir(plane.Kubeconfig())).NotTo(BeADirectory())
		Expect(net.Dial("tcp", strings.TrimPrefix(plane.Config().Host, "https://"))).Error().To(HaveOccurred())
	})

	It("serves a watch that gives no resource version, though other kinds were written last", func(ctx SpecContext) {
		core := kubernetes.NewForConfigOrDie(startReal(ctx, version, controlplane.Options{}).Config()).CoreV1()
		named := metav1.ObjectMeta{Name: "watched"}
		Expect(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: named}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		Expect(core.ConfigMaps("watched").Create(ctx, &corev1.ConfigMap{ObjectMeta: named}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		Expect(core.Secrets("watched").Create(ctx, &corev1.Secret{ObjectMeta: named}, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())

		events, err := core.ConfigMaps("watched").Watch(ctx, metav1.ListOptions{})
		Expect(err).NotTo(HaveOccurred())
		defer events.Stop()
		Eventually(events.ResultChan(), "30s").Should(Receive(HaveField("Type", watch.Added)))
	})

	It("shows the log of a program that will not start", func(ctx SpecContext) {
		dir := GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", dir)
		_, err := controlplane.Start(ctx, controlplane.Options{Bin: bin(version), APIServerArgs: []string{"--no-such-flag"}})
		Expect(err).To(MatchError(ContainSubstring("unknown flag: --no-such-flag")))
		Expect(os.ReadDir(dir)).To(BeEmpty())
	})
})

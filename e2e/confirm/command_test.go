//go:build e2e

package confirm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
)

// start runs rollcheck as a shell does, in a process group of its own.
func start(input string, env []string, args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(*rollcheck, args...)
	cmd.Stdin, cmd.Env, cmd.SysProcAttr = strings.NewReader(input), append(os.Environ(), env...), &syscall.SysProcAttr{Setpgid: true}
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Interrupt().Wait(slowly) })
	return session
}

// processesWith returns the command lines of those that inherited a variable.
func processesWith(variable string) (commands []string) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), variable+"\x00") {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			commands = append(commands, string(command))
		}
	}
	return commands
}

// These count the engine's containers, so no other cluster may come or go meanwhile.
var _ = DescribeTable("A run that is cut short leaves no container, process or file", Label("interrupt"), Serial,
	func(ctx SpecContext, cluster, moment string, signal syscall.Signal) {
		args := []string{"run", "deep-equal", "--cluster", cluster, "--programs", *programs}
		containers := func() []string { return nil }
		if cluster == provision.Kind {
			args = append(args, "--kind-config", "single", "--kind-image", *nodeImage)
			containers = func() []string {
				ids, err := exec.Command(shared.(*provision.KindCluster).Engine(), "ps", "--all", "--quiet").Output()
				Expect(err).NotTo(HaveOccurred())
				return strings.Fields(string(ids))
			}
		}
		before, folder := containers(), GinkgoT().TempDir()
		session := start("", []string{"TMPDIR=" + folder}, args...)
		Eventually(ctx, session.Err, slowly).Should(gbytes.Say(moment))
		if cluster == provision.Kind {
			Eventually(ctx, containers, slowly, time.Second).Should(HaveLen(len(before) + 1))
		}
		Expect(processesWith("TMPDIR=" + folder)).NotTo(BeEmpty())

		Expect(syscall.Kill(-session.Command.Process.Pid, signal)).To(Succeed())
		Eventually(ctx, session, slowly).Should(gexec.Exit())
		Expect(session.ExitCode()).NotTo(BeElementOf(0, 1), "that is a verdict")
		Eventually(ctx, func(g Gomega) {
			g.Expect(containers()).To(ConsistOf(before))
			g.Expect(processesWith("TMPDIR=" + folder)).To(BeEmpty())
			g.Expect(os.ReadDir(folder)).To(BeEmpty())
		}, time.Minute, time.Second).Should(Succeed())
	},
	Entry("Ctrl-C while kind makes its cluster", provision.Kind, "making the kind cluster", syscall.SIGINT),
	Entry("Ctrl-C during a step on kind", provision.Kind, "step 2 ", syscall.SIGINT),
	Entry("SIGKILL during a step on kind", provision.Kind, "step 2 ", syscall.SIGKILL),
	Entry("Ctrl-C while a local control plane starts", provision.Local, "starting a control plane", syscall.SIGINT),
	Entry("Ctrl-C during a step on local", provision.Local, "step 2 ", syscall.SIGINT),
	Entry("SIGKILL during a step on local", provision.Local, "step 2 ", syscall.SIGKILL),
)

var _ = Describe("In somebody else's cluster, rollcheck", Label("guest"), func() {
	var (
		env     []string
		context string
		// inventory names what a run must leave as it was.
		inventory func() []string
		before    []string
	)

	BeforeEach(func(ctx SpecContext) {
		kubeconfig := sharedKind(ctx).Kubeconfig()
		file, err := clientcmd.LoadFromFile(kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		env, context, config.QPS = []string{"KUBECONFIG=" + kubeconfig}, file.CurrentContext, -1
		inventory = func() (names []string) {
			for _, name := range []string{
				"namespaces.v1.", "nodes.v1.", "customresourcedefinitions.v1.apiextensions.k8s.io",
				"clusterroles.v1.rbac.authorization.k8s.io", "clusterrolebindings.v1.rbac.authorization.k8s.io",
				"mutatingwebhookconfigurations.v1.admissionregistration.k8s.io", "validatingwebhookconfigurations.v1.admissionregistration.k8s.io",
			} {
				resource, _ := schema.ParseResourceArg(name)
				list, err := dynamic.NewForConfigOrDie(config).Resource(*resource).List(GinkgoT().Context(), metav1.ListOptions{})
				Expect(err).NotTo(HaveOccurred())
				for _, o := range list.Items {
					names = append(names, fmt.Sprint(o.GetKind(), " ", o.GetName(), " ", o.GetUID(), " ", o.Object["spec"]))
				}
			}
			return names
		}
		// Earlier specs' namespaces take a while to go.
		Eventually(ctx, inventory, slowly, time.Second).ShouldNot(ContainElement(MatchRegexp("^Namespace (rollcheck|groupset)-")))
		before = inventory()
	})

	AfterEach(func(ctx SpecContext) {
		Eventually(ctx, inventory, 10*time.Second, time.Second).Should(ConsistOf(before))
	})

	It("asks first, and does nothing without a yes", func(ctx SpecContext) {
		session := start("n\n", env, "run", "deep-equal", "--cluster", context)
		Eventually(ctx, session, slowly).Should(gexec.Exit(2))
		Expect(session.Err).To(gbytes.Say(`(?s)CustomResourceDefinition groupsets.reference.rollcheck.dev.*Go on\? .*for want of a yes`))
	})

	It("confirms a finding, and removes what it made", func(ctx SpecContext) {
		session := start("y\n", env, "run", "ignores-mounts", "--flaw", "ignores-mounts", "--cluster", context)
		Eventually(ctx, session, slowly).Should(gexec.Exit(1))
		Expect(session.Out).To(gbytes.Say("missed-rollout"))
	})

	It("removes what it made after Ctrl-C", func(ctx SpecContext) {
		session := start("", env, "run", "deep-equal", "--cluster", context, "--yes")
		Eventually(ctx, session.Err, slowly).Should(gbytes.Say("step 3 "))
		Eventually(ctx, session.Interrupt(), slowly).Should(gexec.Exit(2))
	})

	It("leaves nodes alone", func(ctx SpecContext) {
		session := start("", env, "run", "testdata/drain.yaml", "--cluster", context, "--yes")
		Eventually(ctx, session, slowly).Should(gexec.Exit(2))
		Expect(session.Out).To(gbytes.Say("(?s)drain.*--allow-nodes"))
	})

	It("checks an upgrade of an operator that is a command", func(ctx SpecContext) {
		args := []string{"upgrade", "--cluster", context, "--yes", "--config", filepath.Join(GinkgoT().TempDir(), "rollcheck.yaml")}
		reference, err := filepath.Abs("../../reference")
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(args[len(args)-1], fmt.Appendf(nil, upgradeConfig, *operator, reference), 0o644)).To(Succeed())
		session := start("", env, args...)
		Eventually(ctx, session, 3*slowly).Should(gexec.Exit(0))
		Expect(session.Out).To(gbytes.Say("v2 → v3"))
	})
})

const upgradeConfig = `
version: 1
releases:
- {name: v2, command: "%[1]s --release=v2", install: ["%[2]s/config/v2"]}
- {name: v3, command: "%[1]s --release=v3", install: ["%[2]s/config/v3"]}
samples: ["%[2]s/samples"]
`

//go:build e2e

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
)

// kubectl is the real program, pointed at one cluster.
type kubectl struct {
	home, kubeconfig string
}

func newKubectl() kubectl {
	home := GinkgoT().TempDir()
	return kubectl{home, filepath.Join(home, "kubeconfig")}
}

// serveCluster runs what `rollcheck serve` does, until the spec ends.
func serveCluster() kubectl {
	GinkgoHelper()
	k := newKubectl()
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() {
		done <- serve.Run(ctx, serve.Options{Kubeconfig: k.kubeconfig, Version: version, Log: GinkgoWriter})
	}()
	DeferCleanup(func() error {
		stop()
		return <-done
	})
	Eventually(k.kubeconfig, "1m").Should(BeARegularFile())
	return k
}

func (k kubectl) start(line, input string) *gexec.Session {
	GinkgoHelper()
	GinkgoWriter.Println("$ kubectl", line)
	cmd := exec.Command(filepath.Join(bin(version), "kubectl"), strings.Fields(line)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + k.home, "KUBECONFIG=" + k.kubeconfig}
	cmd.Stdin = strings.NewReader(input)
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait("1m") })
	return session
}

// run returns the output of a command that must succeed, with nothing to warn of.
func (k kubectl) run(line string, input ...string) string {
	GinkgoHelper()
	session := k.start(line, strings.Join(input, "")).Wait("2m")
	Expect(session).To(gexec.Exit(0))
	Expect(strings.ToLower(string(session.Err.Contents()))).NotTo(MatchRegexp("warning|error"))
	return string(session.Out.Contents())
}

// fail returns all the output of a command that must exit with status 1.
func (k kubectl) fail(line string, input ...string) string {
	GinkgoHelper()
	session := k.start(line, strings.Join(input, "")).Wait("2m")
	Expect(session).To(gexec.Exit(1))
	return string(session.Out.Contents()) + string(session.Err.Contents())
}

func testdata(name string) string {
	GinkgoHelper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

var _ = Describe("kubectl against rollcheck serve", Label("kubectl"), func() {
	const images = "-o jsonpath={.items[*].spec.containers[0].image}"
	var k kubectl
	var web string

	BeforeEach(func() {
		k, web = serveCluster(), testdata("kubectl/web.yaml")
	})

	It("applies on the client's side, and diffs", func() {
		Expect(k.fail("diff -f -", web)).To(ContainSubstring("+kind: Deployment"))
		Expect(k.run("apply -f -", web)).To(ContainSubstring("deployment.apps/web created"))
		Expect(k.run("apply -f -", web)).To(ContainSubstring("service/web unchanged"))
		k.run("rollout status deployment/web")
		Expect(k.run("diff -f -", web)).To(BeEmpty())

		By("merging a list by key, around another client's entry")
		k.run("set env deployment/web THEIRS=c")
		k.run("rollout status deployment/web")
		edited := strings.Replace(web, ", {name: DROPPED, value: b}", "", 1)
		Expect(k.fail("diff -f -", edited)).To(MatchRegexp(`(?m)^- +- name: DROPPED`))
		k.run("apply -f -", edited)
		Expect(k.run("get deployment web -o jsonpath={..env[*].name}")).To(Equal("KEPT THEIRS"))

		Expect(k.fail("apply -f -", strings.Replace(web, "replicas:", "replikas:", 1))).To(ContainSubstring(`unknown field "spec.replikas"`))
	})

	It("applies on the server's side, scales and patches", func() {
		k.run("apply --server-side --dry-run=server -f -", web)
		k.fail("get deployment web")
		k.run("apply --server-side -f -", web)
		k.run("scale deployment web --replicas 1")
		Expect(k.fail("apply --server-side -f -", web)).To(MatchRegexp(`conflict with "kubectl" with subresource "scale".*\.spec\.replicas`))
		k.run("apply --server-side --force-conflicts -f -", web)

		k.run(`patch deployment web -p {"spec":{"template":{"spec":{"containers":[{"name":"side","image":"side:1"}]}}}}`)
		k.run(`patch deployment web --type merge -p {"spec":{"minReadySeconds":1}}`)
		k.run(`patch deployment web --type json -p [{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"side:2"}]`)
		Expect(k.run("get deployment web -o jsonpath={.spec.replicas},{.spec.minReadySeconds},{..containers[*].image}")).To(Equal("3,1,side:2 web:1"))
	})

	It("gets, watches, describes, explains and deletes", func() {
		watch := k.start("get pods --watch -l app=web", "")
		k.run("apply -f -", web, "---\n", testdata("kubectl/others.yaml"))
		Eventually(watch, "1m").Should(gbytes.Say(`web-\S+ +1/1 +Running +0`))
		k.run("rollout status deployment/web")
		k.run("rollout status statefulset/db")

		const kinds = "all,nodes,namespaces,configmaps,secrets,serviceaccounts,pvc,pv,storageclasses,pdb,controllerrevisions"
		tables := k.run("get -o wide " + kinds)
		for _, row := range []string{
			`deployment.apps/web +3/3 +3 +3 +\d+s +main +web:1 +app=web`, `pod/db-0 +1/1 +Running .* node-`, `node/node-a +Ready`,
			`service/web +ClusterIP +10\.\S+ +<none> +80/TCP`, `data-db-0 +Bound +\S+ +1Gi +RWO +standard`, `controllerrevision.apps/db-\S+ +statefulset.apps/db +1`,
		} {
			Expect(tables).To(MatchRegexp(row))
		}
		Expect(k.run("get pods -l app=web --chunk-size 1 --sort-by .metadata.name " + images)).To(Equal("web:1 web:1 web:1"))
		Expect(k.run("describe " + kinds)).To(MatchRegexp(`Replicas: +3 desired \| 3 updated \| 3 total \| 3 available`))
		Expect(k.run("explain deployment.spec.strategy.type")).To(ContainSubstring("Recreate"))

		k.run("delete --cascade=foreground -f -", web)
		Expect(k.run("get pods -l app=web -o name")).To(BeEmpty())
		Eventually(watch, "1m").Should(gbytes.Say(`Terminating`))
	})

	DescribeTable("restarts, updates and undoes a rollout", func(workload, app string) {
		k.run("apply -f -", web, "---\n", testdata("kubectl/others.yaml"))
		roll := func(line string) {
			GinkgoHelper()
			k.run(line)
			k.run("rollout status " + workload)
		}
		pods := func(format string) []string { return strings.Fields(k.run("get pods -l app=" + app + " " + format)) }
		const uids = "-o jsonpath={.items[*].metadata.uid}"
		k.run("rollout status " + workload)
		before := pods(uids)

		roll("rollout restart " + workload)
		Eventually(pods, "1m", "200ms").WithArguments(uids).Should(And(HaveLen(len(before)), Not(ContainElement(BeElementOf(before)))))
		roll("set image " + workload + " main=" + app + ":2")
		Eventually(pods, "1m", "200ms").WithArguments(images).Should(HaveEach(app + ":2"))
		Expect(k.run("rollout history " + workload)).To(MatchRegexp(`(?s)\n1 .*\n2 .*\n3 `))
		roll("rollout undo " + workload)
		Eventually(pods, "1m", "200ms").WithArguments(images).Should(HaveEach(app + ":1"))
	},
		Entry("of a Deployment", "deployment/web", "web"),
		Entry("of a StatefulSet", "statefulset/db", "db"),
		Entry("of a DaemonSet", "daemonset/agent", "agent"),
	)

	It("drains a node, as far as a disruption budget allows", func() {
		k.run("apply -f -", strings.Replace(web, "maxUnavailable: 1", "maxUnavailable: 0", 1))
		k.run("rollout status deployment/web")
		node := k.run("get pods -o jsonpath={.items[0].spec.nodeName}")
		Expect(k.fail("drain --timeout 2s " + node)).To(ContainSubstring("would violate the pod's disruption budget"))

		k.run("apply -f -", web)
		Expect(k.start("drain "+node, "").Wait("2m")).To(And(gexec.Exit(0), gbytes.Say("drained")))
		k.run("rollout status deployment/web")
		Expect(strings.Fields(k.run("get pods -o jsonpath={..nodeName}"))).To(And(HaveLen(3), Not(ContainElement(node))))
		Expect(k.run("get node " + node)).To(ContainSubstring("Ready,SchedulingDisabled"))
	})

	It("works with a custom resource", func() {
		const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: {colour: red}\n"
		k.run("apply --server-side -f -", testdata("widgets.yaml"))
		k.run("wait --for condition=established crd/widgets.example.com")
		k.run("apply -f -", widget)
		k.run("scale widget w --replicas 4")
		Expect(k.run("get wd")).To(MatchRegexp(`NAME +SIZE +COLOUR\nw +4 +red`))
		Expect(k.fail("apply -f -", strings.Replace(widget, "red", "blue", 1))).To(ContainSubstring("it is painted"))
		Expect(k.run("explain widget.spec.size")).To(ContainSubstring("How many there are."))
		k.run("delete crd widgets.example.com")
		k.fail("get widgets")
	})

	It("is told what is not modelled", func() {
		k.run("run one --image one:1")
		k.run("wait --for condition=Ready pod/one")
		Expect(k.fail("logs one")).To(ContainSubstring("rollcheck does not model the log subresource of pods"))
		Expect(k.fail("exec one -- true")).To(ContainSubstring("rollcheck does not model the exec subresource of pods"))
	})
})

var _ = It("kubectl prints the same against a real and a simulated API server", Label("kubectl"), func(ctx SpecContext) {
	actual, sim := newKubectl(), newKubectl()
	actual.kubeconfig = startReal(ctx, version, controlplane.Options{}).Kubeconfig()
	endpoint, err := serve.Listen(apiserver.New(apiserver.Options{Version: version}))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(endpoint.Close)
	Expect(endpoint.WriteKubeconfig(sim.kubeconfig)).To(Succeed())

	manifests := testdata("kubectl/web.yaml") + "---\n" + testdata("kubectl/others.yaml")
	varying := regexp.MustCompile(`\b\d+s\b|10\.96\.\d+\.\d+`)
	for _, line := range []string{
		"create serviceaccount default",
		"apply -f -",
		"apply -f -",
		"apply --server-side --force-conflicts -f -",
		"run one --image one:1",
		"get -o wide pods,deployments,statefulsets,daemonsets,pdb,serviceaccounts,secrets,configmaps",
		"get -o wide service web",
		"explain pod.spec.priority",
		"delete -f -",
	} {
		words := func(k kubectl) []string { return strings.Fields(varying.ReplaceAllString(k.run(line, manifests), "_")) }
		Expect(words(sim)).To(Equal(words(actual)), line)
	}
})

//go:build e2e

package confirm

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
	"github.com/rollcheck/rollcheck/internal/scenario"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
	"github.com/rollcheck/rollcheck/reference/harness"
)

// fleet has seven pods. A partition holds two of them back from any rollout.
const fleet = `
version: 1
steps:
- release: v2
- apply:
  - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: sw0rdf1sh}}
  - apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: whole}
    spec:
      replicas: 2
      roles: [{name: db, size: 2, template: {spec: {containers: [{name: db, image: "db:1", envFrom: [{secretRef: {name: login}}]}]}}}]
  - apiVersion: reference.rollcheck.dev/v1alpha1
    kind: GroupSet
    metadata: {name: held}
    spec:
      replicas: 3
      rollout: {partition: 2}
      roles: [{name: db, template: {spec: {containers: [{name: db, image: "db:1"}]}}}]
- release: v3
`

// aside is a step in which the spec looks at the cluster, while the operator runs.
type aside func()

func (aside) String() string { return "look at the cluster" }

func (a aside) Do(*step.World) error {
	defer GinkgoRecover()
	a()
	return nil
}

// The cluster is always a local one, since on kind each container is a stand-in.
var _ = DescribeTable("A snapshot predicts the pods that the real upgrade restarts", Label("snapshot"),
	func(ctx SpecContext, flaw string, restarts int) {
		Expect(*rollcheck).NotTo(BeEmpty(), "-rollcheck is needed")
		provider := open(provision.Local)
		site, err := provider.Provide(ctx, "")
		Expect(err).NotTo(HaveOccurred())
		admin := kubernetes.NewForConfigOrDie(site.Config)
		kubeconfig := readersKubeconfig(ctx, admin, site.Config)
		run := func(args ...string) []byte {
			cmd := exec.CommandContext(ctx, *rollcheck, args...)
			cmd.Env, cmd.Stderr = append(os.Environ(), "KUBECONFIG="+kubeconfig), GinkgoWriter
			output, err := cmd.Output()
			Expect(cmd.ProcessState.ExitCode()).To(BeElementOf(0, 1), "%v: %s", err, output)
			return output
		}
		pods := func() map[types.UID]string {
			list, err := admin.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
			Expect(err).NotTo(HaveOccurred())
			names := map[types.UID]string{}
			for _, pod := range list.Items {
				names[pod.UID] = pod.Namespace + "/" + pod.Name
			}
			return names
		}

		var before, after map[types.UID]string
		var plans [][]byte
		file := filepath.Join(GinkgoT().TempDir(), "snapshot.yaml")
		predict := sync.OnceFunc(func() {
			before = pods()
			run("snapshot", file, "--context", "real")
			for _, state := range []string{file, "context:real"} {
				plans = append(plans, run("upgrade", "--state", state, "--reference", "--flaw", flaw, "--from", "v3", "--output", "json"))
			}
		})
		story, err := scenario.Parse(manifest.Files{}, "fleet.yaml", []byte(fleet))
		Expect(err).NotTo(HaveOccurred())
		story.Steps = slices.Insert(story.Steps, len(story.Steps)-1, scenario.Step{Action: aside(predict)})
		story.Steps = append(story.Steps, scenario.Step{Action: aside(sync.OnceFunc(func() { after = pods() }))})
		reference, err := harness.Options(flaw)
		Expect(err).NotTo(HaveOccurred())
		options := reference.Engine()
		options.Cluster, options.Progress = provider, GinkgoWriter
		result, err := engine.Run(ctx, story, options)
		Expect(err).NotTo(HaveOccurred())
		Expect(result.Verdict).NotTo(Equal(engine.Inconclusive), "%s", result)

		var restarted []string
		for uid, name := range before {
			if after[uid] == "" {
				restarted = append(restarted, name)
			}
		}
		Expect(before).To(HaveLen(7))
		Expect(restarted).To(HaveLen(restarts))
		Expect(plans).To(HaveLen(2))
		for _, plan := range plans {
			Expect(podsIn(plan, len(before))).To(ConsistOf(restarted))
		}
		Expect(os.ReadFile(file)).NotTo(ContainSubstring("c3cwcmRmMXNo"), "that is the password")
	},
	Entry("for a release that restarts some", "hash-of-struct-shape", 5),
	Entry("for a release that restarts none", "", 0),
)

// podsIn returns the pods that a plan says will restart, of so many.
func podsIn(output []byte, of int) (pods []string) {
	GinkgoHelper()
	var report struct {
		Scenarios []struct{ Plan []engine.Effect }
	}
	Expect(json.Unmarshal(output, &report)).To(Succeed())
	effect := report.Scenarios[0].Plan[0]
	Expect(effect.Pods).To(Equal(of))
	Expect(effect.UntestedObjects).To(BeZero())
	for _, cause := range effect.Causes {
		for _, restart := range cause.Objects {
			pods = append(pods, restart.Pods...)
		}
	}
	return pods
}

// readersKubeconfig has the context "real", for a user who may only get and list.
func readersKubeconfig(ctx SpecContext, admin kubernetes.Interface, config *rest.Config) string {
	GinkgoHelper()
	const reader = "reader"
	meta := metav1.ObjectMeta{Name: reader}
	everything := []string{rbacv1.ResourceAll}
	role := &rbacv1.ClusterRole{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{Verbs: []string{"get", "list"}, APIGroups: everything, Resources: everything}}}
	Expect(admin.RbacV1().ClusterRoles().Create(ctx, role, metav1.CreateOptions{})).NotTo(BeNil())
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: reader}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: reader}},
	}
	Expect(admin.RbacV1().ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{})).NotTo(BeNil())

	file := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"real": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{reader: {
			Token: config.BearerToken, Impersonate: reader,
		}},
		Contexts: map[string]*clientcmdapi.Context{"real": {Cluster: "real", AuthInfo: reader}},
	}, file)).To(Succeed())
	return file
}

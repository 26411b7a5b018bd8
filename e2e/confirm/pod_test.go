//go:build e2e

package confirm

import (
	"context"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/realcluster/provision"
	"github.com/rollcheck/rollcheck/reference"
	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

const (
	operatorImage = "localhost/groupset-operator:dev"
	slowly        = 4 * time.Minute
)

var operatorKey = client.ObjectKey{Namespace: "groupset-system", Name: "groupset-operator"}

// Nothing of rollcheck's stands between the operator and the cluster here.
var _ = It("The reference operator, as a pod, is upgraded and rolled back without restarting a pod", Label("pod"), func(ctx SpecContext) {
	kind := sharedKind(ctx)
	loadImage(ctx, kind)
	d := newDeployment(kind)

	By("installing v1")
	d.release(ctx, "v1")
	set := &v1alpha1.GroupSet{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "demo"}}
	role := v1alpha1.Role{Name: "worker"}
	role.Template.Spec.Containers = []corev1.Container{{Name: "app", Image: d.pauseImage(ctx)}}
	set.Spec.Roles = []v1alpha1.Role{role, role}
	Eventually(ctx, func() error { return d.Create(ctx, set.DeepCopy()) }, slowly, time.Second).
		Should(MatchError(ContainSubstring(`admission webhook "validate.reference.rollcheck.dev" denied`)))
	set.Spec.Roles[0].Name = "leader"
	Expect(d.Create(ctx, set)).To(Succeed())
	DeferCleanup(func(ctx SpecContext) error { return d.Delete(ctx, set) })
	pods := d.edit(ctx, set, func() {})

	for _, release := range []string{"v2", "v3", "v1"} {
		By("switching to " + release + ", and scaling up to see that it reconciles")
		d.release(ctx, release)
		after := d.edit(ctx, set, func() { *set.Spec.Replicas++ })
		Expect(after).To(ContainElements(pods))
		Expect(after).To(HaveLen(len(pods) + len(set.Spec.Roles)))
		Expect(set.Spec.Roles[0].Start != "").To(Equal(release == "v3"), "only v3's webhook fills in start")
		pods = after
	}

	By("asking for a restart")
	after := d.edit(ctx, set, func() { set.Spec.Roles[0].Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "EDITED"}} })
	Expect(after).To(HaveLen(len(pods)))
	Expect(after).NotTo(ContainElement(BeElementOf(pods)))
})

func loadImage(ctx context.Context, kind *provision.KindCluster) {
	GinkgoHelper()
	folder := GinkgoT().TempDir()
	archive := filepath.Join(folder, "image.tar")
	for _, command := range [][]string{
		{"cp", *operator, filepath.Join(folder, "groupset-operator")},
		{kind.Engine(), "build", "--tag", operatorImage, "--file", "../../reference/deploy/Dockerfile", folder},
		{kind.Engine(), "save", "--output", archive, operatorImage},
		{kind.Engine(), "rmi", operatorImage},
	} {
		output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s: %s", command, output)
	}
	nodes, err := kind.Nodes()
	Expect(err).NotTo(HaveOccurred())
	for _, node := range nodes {
		file, err := os.Open(archive)
		Expect(err).NotTo(HaveOccurred())
		Expect(nodeutils.LoadImageArchive(node, file)).To(Succeed())
		Expect(file.Close()).To(Succeed())
	}
}

// deployment is the operator in a cluster, as its administrator sees it.
type deployment struct {
	client.Client
	serving pki.Serving
}

func newDeployment(kind *provision.KindCluster) (d deployment) {
	GinkgoHelper()
	config, err := clientcmd.BuildConfigFromFlags("", kind.Kubeconfig())
	Expect(err).NotTo(HaveOccurred())
	d.Client, err = client.New(config, client.Options{Scheme: reference.NewScheme(), FieldOwner: "administrator"})
	Expect(err).NotTo(HaveOccurred())
	d.serving, err = pki.New(operatorKey.Name + "." + operatorKey.Namespace + ".svc")
	Expect(err).NotTo(HaveOccurred())
	return d
}

func (d deployment) manifests(release string) []*unstructured.Unstructured {
	GinkgoHelper()
	objects, err := manifest.Files{}.ReadAll([]string{"../../reference/config/" + release, "../../reference/deploy/deployment.yaml"})
	Expect(err).NotTo(HaveOccurred())
	encoded := base64.StdEncoding.EncodeToString
	for _, o := range objects {
		hooks, _ := o.Object["webhooks"].([]any)
		for _, hook := range hooks {
			Expect(unstructured.SetNestedField(hook.(map[string]any), encoded(d.serving.Certificate), "clientConfig", "caBundle")).To(Succeed())
		}
		containers, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "template", "spec", "containers")
		if containers, ok := containers.([]any); ok {
			containers[0].(map[string]any)["args"].([]any)[0] = "--release=" + release
		}
	}
	return append(objects, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"namespace": operatorKey.Namespace, "name": "groupset-webhook"},
		"data": map[string]any{corev1.TLSCertKey: encoded(d.serving.Certificate), corev1.TLSPrivateKeyKey: encoded(d.serving.Key)},
	}})
}

// release returns once only that release runs, and one of its pods has the lease.
func (d deployment) release(ctx context.Context, name string) {
	GinkgoHelper()
	for _, o := range d.manifests(name) {
		Expect(d.Apply(ctx, client.ApplyConfigurationFromUnstructured(o), client.ForceOwnership)).To(Succeed())
		if name == "v1" && o.GetKind() != "CustomResourceDefinition" {
			DeferCleanup(func(ctx SpecContext) error { return client.IgnoreNotFound(d.Delete(ctx, o)) })
		}
	}
	Eventually(ctx, func(g Gomega) {
		var operators appsv1.Deployment
		var pods corev1.PodList
		var lease coordinationv1.Lease
		g.Expect(d.Get(ctx, operatorKey, &operators)).To(Succeed())
		g.Expect(d.List(ctx, &pods, client.InNamespace(operatorKey.Namespace))).To(Succeed())
		g.Expect(d.Get(ctx, operatorKey, &lease)).To(Succeed())
		g.Expect(operators.Status.ReadyReplicas).To(Equal(*operators.Spec.Replicas))
		g.Expect(pods.Items).To(HaveEach(HaveField("Spec.Containers", HaveEach(HaveField("Args", ContainElement("--release="+name))))))
		holder, _, _ := strings.Cut(*lease.Spec.HolderIdentity, "_")
		g.Expect(pods.Items).To(ContainElement(HaveField("Name", holder)))
	}, slowly, time.Second).Should(Succeed())
}

// edit returns a set's pods once the operator has finished with a change.
func (d deployment) edit(ctx context.Context, set *v1alpha1.GroupSet, change func()) (uids []types.UID) {
	GinkgoHelper()
	key := client.ObjectKeyFromObject(set)
	Eventually(ctx, func(g Gomega) {
		*set = v1alpha1.GroupSet{}
		g.Expect(d.Get(ctx, key, set)).To(Succeed())
		change()
		g.Expect(d.Update(ctx, set)).To(Succeed())
	}, slowly, time.Second).Should(Succeed())
	Eventually(ctx, func(g Gomega) {
		var now v1alpha1.GroupSet
		g.Expect(d.Get(ctx, key, &now)).To(Succeed())
		g.Expect(now.Status.ObservedGeneration).To(Equal(set.Generation))
		g.Expect([]int32{now.Status.Replicas, now.Status.UpdatedReplicas, now.Status.AvailableReplicas}).To(HaveEach(*set.Spec.Replicas))
	}, slowly, time.Second).Should(Succeed())
	var pods corev1.PodList
	Expect(d.List(ctx, &pods, client.InNamespace(key.Namespace), client.MatchingLabels{v1alpha1.SetLabel: key.Name})).To(Succeed())
	for _, pod := range pods.Items {
		uids = append(uids, pod.UID)
	}
	return uids
}

// pauseImage returns an image that every node has.
func (d deployment) pauseImage(ctx context.Context) string {
	GinkgoHelper()
	var nodes corev1.NodeList
	Expect(d.List(ctx, &nodes)).To(Succeed())
	var names []string
	for _, image := range nodes.Items[0].Status.Images {
		names = append(names, image.Names...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, "/pause:") })
	Expect(names).NotTo(BeEmpty())
	return names[0]
}

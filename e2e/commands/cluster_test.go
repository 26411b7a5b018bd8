package commands

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

// served returns the kubeconfig of a `rollcheck serve`, which plays somebody's cluster.
func served(t *testing.T) string {
	t.Helper()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	server := rollcheck(t, "serve", "--kubeconfig", kubeconfig)
	output, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err == nil {
		t.Cleanup(func() { _ = server.Wait() }) // The test's context kills it.
		_, err = bufio.NewReader(output).ReadString('\n')
	}
	if err != nil {
		t.Fatal(err)
	}
	return kubeconfig
}

func clusterWide(t *testing.T, kubeconfig string) (names []string) {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{
		"namespaces.v1.", "customresourcedefinitions.v1.apiextensions.k8s.io", "clusterroles.v1.rbac.authorization.k8s.io",
		"mutatingwebhookconfigurations.v1.admissionregistration.k8s.io", "validatingwebhookconfigurations.v1.admissionregistration.k8s.io",
	} {
		resource, _ := schema.ParseResourceArg(name)
		list, err := dynamic.NewForConfigOrDie(config).Resource(*resource).List(t.Context(), metav1.ListOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range list.Items {
			names = append(names, o.GetKind()+" "+o.GetName())
		}
	}
	return names
}

func TestAGuestAsksFirstAndLeavesNothing(t *testing.T) {
	t.Parallel()
	kubeconfig := served(t)
	before := clusterWide(t, kubeconfig)
	drain := write(t, filepath.Join(t.TempDir(), "drain.yaml"), "version: 1\nsteps: [drain: node-b]")
	for _, c := range []struct {
		answer string
		args   []string
		status int
		want   []string
	}{
		{"", []string{"deep-equal"}, 2, []string{"install CustomResourceDefinition groupsets.reference.rollcheck.dev", "for want of a yes"}},
		{"", []string{drain, "--yes"}, 2, []string{"drain", "--allow-nodes"}},
		{"y\n", []string{"ignores-mounts", "--flaw", "ignores-mounts"}, 1, []string{"missed-rollout"}},
	} {
		cmd := rollcheck(t, append([]string{"run", "--cluster", "rollcheck", "--callback", "127.0.0.1"}, c.args...)...)
		cmd.Env, cmd.Stdin = append(cmd.Env, "KUBECONFIG="+kubeconfig), strings.NewReader(c.answer)
		expect(t, cmd, c.status, c.want...)
		if after := clusterWide(t, kubeconfig); !slices.Equal(after, before) {
			t.Fatalf("after %s the cluster has %q, want %q", c.args, after, before)
		}
	}
}

func TestAClusterThatCannotBeHadSaysWhy(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--cluster kind":                      "install and start Docker",
		"--cluster locl":                      `did you mean "local"`,
		"--cluster local --keep":              "use --cluster kind",
		"--cluster local --kind-config zones": "are for --cluster kind",
		"--keep":                              "--keep needs a cluster",
	} {
		cmd := rollcheck(t, append([]string{"run", "deep-equal"}, strings.Fields(flags)...)...)
		cmd.Env = append(cmd.Env, "PATH="+t.TempDir(), "KUBECONFIG="+os.DevNull)
		expect(t, cmd, 2, want)
	}
}

package kindconfigs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

func TestNodesAreTheSimulators(t *testing.T) {
	for _, name := range Names() {
		config, err := Load(name, "")
		if err != nil {
			t.Fatal(err)
		}
		if want := len(cluster.DefaultNodes()); name != "single" && len(config.Nodes) != want {
			t.Fatalf("%s has %d nodes, want %d", name, len(config.Nodes), want)
		}
		for i, node := range config.Nodes {
			want := cluster.DefaultNodes()[i]
			if node.Labels[corev1.LabelTopologyZone] != want.Zone || !strings.Contains(node.KubeadmConfigPatches[0], "name: "+want.Name) {
				t.Errorf("node %d of %s is not %s in %s", i, name, want.Name, want.Zone)
			}
		}
	}
}

func TestOldestAndNewestAreTheEndsOfWhatIsModelled(t *testing.T) {
	for name, beyond := range map[string]int{"oldest": -1, "newest": +1} {
		config, err := Load(name, "")
		if err != nil {
			t.Fatal(err)
		}
		var minor int
		if _, err := fmt.Sscanf(config.Nodes[0].Image, "kindest/node:v1.%d", &minor); err != nil {
			t.Fatal(err)
		}
		if _, err := kinds.ParseVersion(fmt.Sprint("1.", minor)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if _, err := kinds.ParseVersion(fmt.Sprint("1.", minor+beyond)); err == nil {
			t.Errorf("%s is 1.%d, but 1.%d is modelled too", name, minor, minor+beyond)
		}
	}
}

func TestOnlyTheOfflineImageChangesHowNodesStart(t *testing.T) {
	for _, image := range []string{"example.com/node:1", OfflineImage} {
		config, err := Load("oldest", image)
		if err != nil {
			t.Fatal(err)
		}
		if got := config.Nodes[len(config.Nodes)-1].Image; got != image {
			t.Errorf("the image is %s, want %s", got, image)
		}
		if patched := len(config.KubeadmConfigPatches) > 0; patched != (image == OfflineImage) {
			t.Errorf("with %s, the patches are %q", image, config.KubeadmConfigPatches)
		}
	}
}

func TestAnUnknownNameGetsTheNearMiss(t *testing.T) {
	if _, err := Load("zone", ""); err == nil || !strings.Contains(err.Error(), `did you mean "zones"`) || !slices.Contains(Names(), Default) {
		t.Errorf("got %v", err)
	}
}

func TestTheDefaultVersionIsTheSimulators(t *testing.T) {
	config, err := Load(Default, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range config.Nodes {
		if want := "kindest/node:v" + kinds.DefaultVersion.String() + "@"; !strings.HasPrefix(node.Image, want) {
			t.Errorf("a node has the image %s, want %s", node.Image, want)
		}
	}
}

// Package kindconfigs has kind configurations whose nodes and zones are named as
// the simulator's are. Each file also works with the kind command.
package kindconfigs

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

const (
	// Default has the simulator's three nodes.
	Default = "zones"
	// DefaultImage is for nodes that name none. It has the simulator's default version.
	DefaultImage = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48"
	// OfflineImage is the node image that `make node-image` builds.
	OfflineImage = "localhost/kind-node:local"
)

//go:embed *.yaml
var configs embed.FS

//go:embed offline/kind.yaml
var offline []byte

// Names returns those of the configurations.
func Names() []string {
	names, _ := fs.Glob(configs, "*.yaml") // The pattern is valid.
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], ".yaml")
	}
	return names
}

// Load returns a configuration by its name, or from a file. An image, if it is
// not empty, takes the place of its nodes' own.
func Load(name, image string) (*v1alpha4.Cluster, error) {
	text, err := configs.ReadFile(name + ".yaml")
	if err != nil && filepath.Ext(name) == "" {
		return nil, strict.Unknown("kind configuration", name, Names())
	} else if err != nil {
		if text, err = os.ReadFile(name); err != nil {
			return nil, err
		}
	}
	var config, needs v1alpha4.Cluster
	if err := yaml.UnmarshalStrict(text, &config); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(config.Nodes) == 0 {
		config.Nodes = []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}}
	}
	for i, node := range config.Nodes {
		config.Nodes[i].Image = cmp.Or(image, node.Image, DefaultImage)
	}
	if image != OfflineImage {
		return &config, nil
	}
	err = yaml.UnmarshalStrict(offline, &needs)
	config.Networking.DisableDefaultCNI = needs.Networking.DisableDefaultCNI
	config.KubeadmConfigPatches = append(config.KubeadmConfigPatches, needs.KubeadmConfigPatches...)
	return &config, err
}

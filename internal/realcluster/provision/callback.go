package provision

import (
	"context"
	"fmt"
	"net"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/internal/realcluster/live"
)

const loopback = "127.0.0.1"

// findCallback returns the address that was given, or else this machine's on the
// nodes' network. If it has none there, the API server is to call otherwise.
func findCallback(ctx context.Context, config *rest.Config, given, otherwise string) (live.Callback, error) {
	own, err := net.InterfaceAddrs()
	if err != nil {
		return live.Callback{}, err
	}
	if given != "" {
		return givenCallback(given, own), nil
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return live.Callback{}, err
	}
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{Limit: 10})
	if err != nil {
		return live.Callback{}, fmt.Errorf("listing its nodes: %w", err)
	}
	for _, node := range nodes.Items {
		for _, address := range own {
			if network, ok := address.(*net.IPNet); ok && network.Contains(net.ParseIP(internalIP(&node))) {
				return givenCallback(network.IP.String(), own), nil
			}
		}
	}
	return givenCallback(otherwise, own), nil
}

// givenCallback listens on loopback unless the host is an address of this machine,
// since anything else leads here through a tunnel or an engine's proxy.
func givenCallback(address string, own []net.Addr) live.Callback {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = address, "0"
	}
	listen := loopback
	for _, a := range own {
		if network, ok := a.(*net.IPNet); ok && network.IP.Equal(net.ParseIP(host)) {
			listen = host
		}
	}
	return live.Callback{Listen: net.JoinHostPort(listen, port), Host: host}
}

func internalIP(node *corev1.Node) string {
	for _, a := range node.Status.Addresses {
		if a.Type == corev1.NodeInternalIP {
			return a.Address
		}
	}
	return ""
}

package podnet

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/run/fault"
)

// Caller is the network as one of the operator's processes has it.
type Caller struct {
	*Network
	link *fault.Link
	// namespace is the process's own, in which short names are looked up.
	namespace string
	// routed is set once its connections are known to come here.
	routed atomic.Bool
}

// Caller returns the network for the process that has a link.
func (n *Network) Caller(link *fault.Link, namespace string) *Caller {
	return &Caller{Network: n, link: link, namespace: namespace}
}

// Connect leads to the pod at an address, or behind it. Any other address refuses.
func (c *Caller) Connect(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	t, found := c.targetAt(address)
	if !found || !c.link.Admits(ctx, kube.KeyOf(t.pod), t.port) {
		return nil, syscall.ECONNREFUSED
	}
	// The pod may have changed while the connection waited its turn.
	pod, exists := c.Record.Get(kube.KeyOf(t.pod)).(*corev1.Pod)
	if !exists || pod.UID != t.pod.UID {
		return nil, syscall.ECONNREFUSED
	}
	return c.connect(ctx, c.link.Actor(), target{pod, t.port})
}

// DialContext is Connect as a net.Dialer has it, names and errors included.
func (c *Caller) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	c.routed.Store(true)
	failure := &net.OpError{Op: "dial", Net: network}
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	addresses := c.lookUp(host)
	switch {
	case !strings.HasPrefix(network, "tcp"):
		failure.Err = net.UnknownNetworkError(network)
	case err != nil || portErr != nil:
		failure.Err = cmp.Or(err, portErr)
	case len(addresses) == 0:
		failure.Err = &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	default:
		to := netip.AddrPortFrom(addresses[0], uint16(port))
		conn, err := c.Connect(ctx, to)
		if err == nil {
			return conn, nil
		}
		failure.Addr, failure.Err = net.TCPAddrFromAddrPort(to), os.NewSyscallError("connect", err)
	}
	return nil, failure
}

// SearchDomains are what a short name is completed with, in order.
func (c *Caller) SearchDomains() []string {
	return []string{c.namespace + ".svc" + domain, "svc" + domain, domain[1:]}
}

// lookUp takes an address, or a name that may be short.
func (c *Caller) lookUp(host string) []netip.Addr {
	addresses := slices.Concat(parsed(host), c.addressesOf(host))
	for _, suffix := range c.SearchDomains() {
		addresses = append(addresses, c.addressesOf(host+"."+suffix)...)
	}
	return addresses
}

// SetRouted says whether the process's connections come here. If they do not, any rule for
// them is in vain, and nobody can see what they were.
func (c *Caller) SetRouted(routed bool) {
	c.routed.Store(routed)
	if !routed && slices.ContainsFunc(c.Rules, func(r Rule) bool { return len(r.HTTP) > 0 || r.Command != "" }) {
		c.Record.Record(history.Call{Actor: c.link.Actor(), Outcome: history.Unrouted})
	}
}

// failedDial matches Go's errors for a name and for an address.
var failedDial = regexp.MustCompile(`dial tcp[46]?:? (?:lookup )?([\w.-]+)(?::(\d+))?`)

// Overhear reads a line of the process's log for a connection to a pod that went astray.
func (c *Caller) Overhear(line string) {
	if c.routed.Load() || !strings.Contains(line, "dial tcp") {
		return
	}
	for _, m := range failedDial.FindAllStringSubmatch(line, -1) {
		port, _ := strconv.Atoi(m[2]) // An error about a name has none.
		for _, address := range c.lookUp(m[1]) {
			for _, pod := range c.podsAt(address) {
				c.Record.Record(target{pod, port}.call(c.link.Actor(), history.Unrouted))
			}
		}
	}
}

// podsAt returns the pods that an address leads to, on any port.
func (n *Network) podsAt(address netip.Addr) []*corev1.Pod {
	pods := live(n, "Pod", func(pod *corev1.Pod) bool { return pod.Status.PodIP == address.String() })
	for _, service := range live(n, "Service", func(s *corev1.Service) bool { return s.Spec.ClusterIP == address.String() }) {
		pods = append(pods, n.endpoints(service)...)
	}
	return pods
}

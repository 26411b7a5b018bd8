package podnet

import (
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
	corev1 "k8s.io/api/core/v1"
)

// The names are those of https://kubernetes.io/docs/concepts/services-networking/dns-pod-service.
const domain = ".cluster.local"

// addressesOf returns those of a whole name, such as "db-0.db.default.svc.cluster.local".
func (n *Network) addressesOf(name string) []netip.Addr {
	parts := partsOf(name)
	switch {
	case len(parts) == 3 && parts[2] == "pod":
		return parsed(strings.ReplaceAll(parts[0], "-", "."))
	case len(parts) == 3 && parts[2] == "svc":
		return n.serviceAddresses(n.service(parts[1], parts[0]), "")
	case len(parts) == 4 && parts[3] == "svc":
		return n.serviceAddresses(n.service(parts[2], parts[1]), parts[0])
	}
	return nil
}

// partsOf returns nothing for a name outside the cluster.
func partsOf(name string) []string {
	inside, ok := strings.CutSuffix(strings.ToLower(strings.TrimSuffix(name, ".")), domain)
	if !ok {
		return nil
	}
	return strings.Split(inside, ".")
}

// serviceAddresses returns a Service's own, or those of its pods. host, if set, names one of them.
func (n *Network) serviceAddresses(service *corev1.Service, host string) (addresses []netip.Addr) {
	if service == nil {
		return nil
	}
	if host == "" && service.Spec.ClusterIP != corev1.ClusterIPNone {
		return parsed(service.Spec.ClusterIP)
	}
	for _, pod := range n.endpoints(service) {
		if host == "" || host == hostOf(pod, service) {
			addresses = append(addresses, parsed(pod.Status.PodIP)...)
		}
	}
	return addresses
}

func hostOf(pod *corev1.Pod, service *corev1.Service) string {
	if pod.Spec.Hostname != "" && pod.Spec.Subdomain == service.Name {
		return pod.Spec.Hostname
	}
	return strings.ReplaceAll(pod.Status.PodIP, ".", "-")
}

// parsed returns nothing for anything but an IPv4 address.
func parsed(ip string) []netip.Addr {
	if address, err := netip.ParseAddr(ip); err == nil && address.Is4() {
		return []netip.Addr{address}
	}
	return nil
}

// servicesOf returns the SRV records of a Service's name, which may begin with "_PORT._tcp.".
func (n *Network) servicesOf(name string) (records []dnsmessage.SRVResource) {
	parts, portName := partsOf(name), ""
	if len(parts) == 5 {
		parts, portName = parts[2:], strings.TrimPrefix(parts[0], "_")
	}
	if len(parts) != 3 || parts[2] != "svc" {
		return nil
	}
	service := n.service(parts[1], parts[0])
	if service == nil {
		return nil
	}
	add := func(host string, port int) {
		// Kubernetes has checked that each part is a valid name.
		target := dnsmessage.MustNewName(host + strings.Join(parts, ".") + domain + ".")
		records = append(records, dnsmessage.SRVResource{Target: target, Port: uint16(port), Weight: 1})
	}
	for _, port := range service.Spec.Ports {
		switch {
		case portName != "" && port.Name != portName:
		case service.Spec.ClusterIP != corev1.ClusterIPNone:
			add("", int(port.Port))
		default:
			for _, pod := range n.endpoints(service) {
				add(hostOf(pod, service)+".", portOf(pod, port.TargetPort.String()))
			}
		}
	}
	return records
}

// Resolve answers a DNS query. It returns nil for anything else.
func (n *Network) Resolve(query []byte) []byte {
	var m dnsmessage.Message
	if m.Unpack(query) != nil || len(m.Questions) != 1 {
		return nil
	}
	q := m.Questions[0]
	m.Response, m.Authoritative, m.RecursionAvailable, m.Additionals = true, true, true, nil
	header := dnsmessage.ResourceHeader{Name: q.Name, Class: dnsmessage.ClassINET}
	addresses, services := n.addressesOf(q.Name.String()), n.servicesOf(q.Name.String())
	switch {
	case len(addresses) == 0 && len(services) == 0:
		m.RCode = dnsmessage.RCodeNameError
	case q.Type == dnsmessage.TypeA:
		for _, address := range addresses {
			m.Answers = append(m.Answers, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: address.As4()}})
		}
	case q.Type == dnsmessage.TypeSRV:
		for _, service := range services {
			m.Answers = append(m.Answers, dnsmessage.Resource{Header: header, Body: &service})
		}
	}
	reply, _ := m.Pack() // It is nil if that fails.
	return reply
}

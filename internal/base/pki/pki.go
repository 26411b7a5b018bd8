// Package pki makes throwaway serving certificates.
package pki

import (
	"net"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
)

// Serving is a server's certificate and key, in PEM. The certificate is followed by its
// authority, whose key is thrown away, so a client can be given it to trust.
type Serving struct{ Certificate, Key []byte }

// lifetime outlasts all the time that a run can skip.
const lifetime = 100 * 365 * 24 * time.Hour

// New returns a certificate for this machine and for any further hosts. It is valid from
// now, so it is not to be made on virtual time.
func New(hosts ...string) (Serving, error) {
	var names []string
	addresses := []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			addresses = append(addresses, address)
		} else {
			names = append(names, host)
		}
	}
	certificate, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{
		Host: "localhost", AlternateIPs: addresses, AlternateDNS: names, MaxAge: lifetime,
	})
	return Serving{certificate, key}, err
}

// Cache makes one certificate for each list of hosts. Making one takes a tenth of a
// second or more, and a search starts thousands of servers.
type Cache struct {
	mu   sync.Mutex
	made map[string]Serving
}

// For is New, the first time.
func (c *Cache) For(hosts ...string) (Serving, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := strings.Join(hosts, " ")
	if serving, ok := c.made[key]; ok {
		return serving, nil
	}
	serving, err := New(hosts...)
	if err != nil {
		return Serving{}, err
	}
	if c.made == nil {
		c.made = map[string]Serving{}
	}
	c.made[key] = serving
	return serving, nil
}

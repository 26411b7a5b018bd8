// Package pki makes throwaway serving certificates.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Serving is a server's certificate and key, and the authority to trust it by,
// in PEM. The authority's key is thrown away, so it vouches for nothing else.
type Serving struct{ Certificate, Key, Authority []byte }

// New returns a certificate for this machine and for any further hosts.
func New(hosts ...string) (Serving, error) {
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Serving{}, err
	}
	authority, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "rollcheck", NotBefore: time.Now().Add(-time.Hour)}, authorityKey)
	if err != nil {
		return Serving{}, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Serving{}, err
	}
	names, addresses := []string{"localhost"}, []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			addresses = append(addresses, address)
		} else {
			names = append(names, host)
		}
	}
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: "localhost"},
		DNSNames:    names,
		IPAddresses: addresses,
		NotBefore:   authority.NotBefore, NotAfter: authority.NotAfter,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}, authority, key.Public(), authorityKey)
	if err != nil {
		return Serving{}, err
	}
	s := Serving{Certificate: encode(leaf), Authority: encode(authority.Raw)}
	s.Key, err = keyutil.MarshalPrivateKeyToPEM(key)
	return s, err
}

func encode(certificate []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: certificate})
}

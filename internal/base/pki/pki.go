// Package pki makes throwaway serving certificates.
//
// Their keys are elliptic. client-go has a function that does all this with RSA keys, which
// take up to a second to make, and a millisecond for each connection.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Serving is a server's certificate and key, in PEM. The certificate is followed by its
// authority, whose key is thrown away, so a client can be given it to trust.
type Serving struct{ Certificate, Key []byte }

// lifetime outlasts all the time that a run can skip.
const lifetime = 100 * 365 * 24 * time.Hour

// New returns a certificate for this machine and for any further hosts. It is valid from
// an hour ago, so it is not to be made on virtual time.
func New(hosts ...string) (Serving, error) {
	authority, authorityKey, err := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "rollcheck"}, IsCA: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil, nil)
	if err != nil {
		return Serving{}, err
	}
	server, key, err := issue(serverTemplate(hosts), authority, authorityKey)
	if err != nil {
		return Serving{}, err
	}
	chain, chainErr := cert.EncodeCertificates(server, authority)
	encodedKey, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	return Serving{chain, encodedKey}, errors.Join(chainErr, keyErr)
}

func serverTemplate(hosts []string) *x509.Certificate {
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: "localhost"},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return template
}

// issue makes a key and its certificate. With no issuer, that is signed by the key itself.
func issue(template, issuer *x509.Certificate, issuerKey *ecdsa.PrivateKey) (*x509.Certificate, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if issuer == nil {
		issuer, issuerKey = template, key
	}
	template.BasicConstraintsValid = true
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter = template.NotBefore.Add(lifetime)
	encoded, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	if err != nil {
		return nil, nil, err
	}
	issued, err := x509.ParseCertificate(encoded)
	return issued, key, err
}

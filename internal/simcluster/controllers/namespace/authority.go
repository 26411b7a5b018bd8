package namespace

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// PublishRootCA gives an active namespace its kube.RootCA, unless it has it.
func PublishRootCA(ctx context.Context, c kube.Client, name string) {
	if ns := typed.Namespaces.Get(c, "", name); ns == nil || ns.DeletionTimestamp != nil || typed.ConfigMaps.Get(c, name, kube.RootCA) != nil {
		return
	}
	// A refusal is on the record, and the reader then finds nothing.
	_, _ = c.Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: kube.RootCA},
		Data:       map[string]string{corev1.ServiceAccountRootCAKey: string(authority())},
	})
}

// authority is a certificate that parses, and that can vouch for no server.
var authority = sync.OnceValue(func() []byte {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "simulated.invalid"}, NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		panic(err) // Every input is a constant.
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
})

//go:build e2e

package lockstep

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Accounts takes service accounts and their token Secrets through their lives.
func (p *Pair) Accounts(ctx context.Context) error {
	account := func(name string) client.Object {
		return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: p.real.namespace, Name: name}}
	}
	token := func(name, account string, data map[string][]byte) edit {
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{corev1.ServiceAccountNameKey: account}},
			Type:       corev1.SecretTypeServiceAccountToken, Data: data,
		}
		return func(ctx context.Context) error { return p.create(ctx, "create the token Secret "+name, secret) }
	}
	remove := func(name string) edit {
		return func(ctx context.Context) error {
			return p.step(ctx, "delete the account "+name, func(s *side) error { return s.client.Delete(ctx, account(name)) })
		}
	}
	return perform(ctx,
		func(ctx context.Context) error { return p.create(ctx, "create an account", account("robot")) },
		token("empty", "robot", nil),
		token("of-nobody", "nobody", nil),
		token("half-filled", "default", map[string][]byte{corev1.ServiceAccountNamespaceKey: []byte("mine"), "extra": []byte("kept")}),
		remove("robot"),
		remove("default"),
	)
}

package namespace

import (
	"bytes"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Tokens fills in the Secrets that ask for a service account's token, and
// deletes those whose account is gone. What it writes is the same in every run,
// and no server accepts it.
type Tokens struct {
	Client   kube.Client
	accounts actor.Waiters
}

// Observe implements actor.Controller.
func (t *Tokens) Observe(w kube.Write) []kube.Key {
	switch o := w.Object().(type) {
	case *corev1.Secret:
		if o.Type == corev1.SecretTypeServiceAccountToken {
			return []kube.Key{w.Key}
		}
	case *corev1.ServiceAccount:
		return t.accounts.Wake(w.Key)
	}
	return nil
}

// Sync implements actor.Controller.
func (t *Tokens) Sync(ctx context.Context, key kube.Key) (time.Duration, error) {
	t.accounts.Cancel(key)
	secret := typed.Secrets.Get(t.Client, key.Namespace, key.Name)
	if secret == nil || secret.Type != corev1.SecretTypeServiceAccountToken {
		return 0, nil
	}
	name, uid := secret.Annotations[corev1.ServiceAccountNameKey], secret.Annotations[corev1.ServiceAccountUIDKey]
	t.accounts.Wait(key, typed.ServiceAccounts.Key(key.Namespace, name))
	account := typed.ServiceAccounts.Get(t.Client, key.Namespace, name)
	if account == nil || uid != "" && uid != string(account.UID) {
		return 0, typed.Delete(ctx, t.Client, secret, metav1.DeleteOptions{})
	}

	missing := map[string][]byte{}
	if len(secret.Data[corev1.ServiceAccountTokenKey]) == 0 {
		missing[corev1.ServiceAccountTokenKey] = []byte("simulated-token-of-" + name)
	}
	if len(secret.Data[corev1.ServiceAccountNamespaceKey]) == 0 {
		missing[corev1.ServiceAccountNamespaceKey] = []byte(key.Namespace)
	}
	if !bytes.Equal(secret.Data[corev1.ServiceAccountRootCAKey], authority()) {
		missing[corev1.ServiceAccountRootCAKey] = authority()
	}
	if len(missing) == 0 {
		return 0, nil
	}
	_, err := typed.Update(ctx, t.Client, secret, func(s *corev1.Secret) {
		for entry, value := range s.Data {
			if missing[entry] == nil {
				missing[entry] = value
			}
		}
		s.Data, s.Annotations[corev1.ServiceAccountUIDKey] = missing, string(account.UID)
	})
	return 0, err
}

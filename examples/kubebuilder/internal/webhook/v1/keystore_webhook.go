// Package v1 holds the webhooks of the v1 API.
package v1

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"

	datav1 "example.com/keystore/api/v1"
)

const defaultImage = "example.com/keystore:1.0"

// SetupKeyStoreWebhookWithManager serves the webhook from mgr's server.
func SetupKeyStoreWebhookWithManager(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &datav1.KeyStore{}).WithDefaulter(KeyStoreCustomDefaulter{}).Complete()
}

// +kubebuilder:webhook:path=/mutate-data-example-com-v1-keystore,mutating=true,failurePolicy=fail,sideEffects=None,groups=data.example.com,resources=keystores,verbs=create;update,versions=v1,name=mkeystore-v1.kb.io,admissionReviewVersions=v1

// KeyStoreCustomDefaulter writes the default image into the object, so that a
// release with a newer default restarts no running server.
type KeyStoreCustomDefaulter struct{}

// Default fills in the image.
func (KeyStoreCustomDefaulter) Default(_ context.Context, store *datav1.KeyStore) error {
	if store.Spec.Image == "" {
		store.Spec.Image = defaultImage
	}
	return nil
}

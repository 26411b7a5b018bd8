package twin

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/judge/effective"
)

// Service is what a fresh install shows of one.
type Service struct {
	Key kube.Key
	// Served is set if it has a ready endpoint.
	Served bool
	// Addresses says which the cluster allocates to it: by its type, and whether it is headless.
	Addresses []string
}

func serviceOf(service *corev1.Service, pods []*timeline.Life, at int) Service {
	s := Service{Key: kube.KeyOf(service), Addresses: []string{string(service.Spec.Type), fmt.Sprint(service.Spec.IPFamilies)}}
	if service.Spec.ClusterIP == corev1.ClusterIPNone {
		s.Addresses = nil
	}
	s.Served = slices.ContainsFunc(pods, func(pod *timeline.Life) bool { return pod.Live(at) && effective.Serves(service, pod.Pod(at)) })
	return s
}

// Service returns the one with a key, or nil.
func (t *Twin) Service(key kube.Key) *Service {
	if i := slices.IndexFunc(t.Services, func(s Service) bool { return s.Key == key }); i >= 0 {
		return &t.Services[i]
	}
	return nil
}

// Secret returns the one with a key, or nil.
func (t *Twin) Secret(key kube.Key) *corev1.Secret {
	if i := slices.IndexFunc(t.Secrets, func(s *corev1.Secret) bool { return s.Namespace == key.Namespace && s.Name == key.Name }); i >= 0 {
		return t.Secrets[i]
	}
	return nil
}

// Derives tells whether a fresh install gives an entry of a Secret just this value.
func (t *Twin) Derives(key kube.Key, entry, value string) bool {
	secret := t.Secret(key)
	if secret == nil || string(secret.Data[entry]) != value {
		return false
	}
	// An operator in process may draw from the run's own seed.
	for _, family := range t.families {
		if slices.ContainsFunc(family.Pods, func(p *Pod) bool { return p.Volatile.Has(effective.SecretPath(key.Name, entry)) }) {
			return false
		}
	}
	return true
}

package main

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// database brings the racks in line with the Store, and takes one step of any rollout.
func (p *pass) database(ctx context.Context) error {
	inputs, err := p.ensureInputs(ctx)
	if err != nil {
		return err
	}
	peers := &corev1.Service{ObjectMeta: p.named("peers")}
	if err := p.ensure(ctx, peers, func() { peers.Spec.ClusterIP, peers.Spec.Selector = corev1.ClusterIPNone, p.labels("data") }); err != nil {
		return err
	}
	var existing appsv1.StatefulSetList
	if err := p.live.List(ctx, &existing, p.ofDatabase()...); err != nil {
		return err
	}
	racks, err := p.ensureRacks(ctx, inputs, existing.Items)
	if err != nil || racks == nil {
		return err
	}
	if err := p.removeOtherRacks(ctx, existing.Items, racks); err != nil {
		return err
	}
	if err := p.growClaims(ctx); err != nil {
		return err
	}
	if p.flaw == orphanClaims {
		if err := p.deleteUnmountedClaims(ctx); err != nil {
			return err
		}
	}
	return p.roll(ctx, racks)
}

func (p *pass) ofDatabase() []client.ListOption {
	return []client.ListOption{client.InNamespace(p.store.GetNamespace()), client.MatchingLabels(p.labels("data"))}
}

// ensureInputs writes what the database reads as it starts, and returns a digest of the
// parts that it must be restarted for.
func (p *pass) ensureInputs(ctx context.Context) (string, error) {
	password := &corev1.Secret{ObjectMeta: p.named("password")}
	err := p.ensure(ctx, password, func() {
		if password.Data == nil || p.flaw == passwordRegenerated && p.first {
			password.Data = map[string][]byte{"password": []byte(rand.Text())}
		}
	})
	if err != nil {
		return "", err
	}
	// Only a new pod needs the size, so it is not among the inputs.
	size := strconv.Itoa(int(p.spec.Replicas) * len(p.spec.Racks))
	config := &corev1.ConfigMap{ObjectMeta: p.named("config")}
	err = p.ensure(ctx, config, func() {
		p.reconfigured = config.Data["store.conf"] != p.configFile()
		config.Data = map[string]string{"store.conf": p.configFile(), "bootstrap-size": size}
	})
	if err != nil {
		return "", err
	}
	var inputs []any
	if p.flaw != restartLost {
		inputs = append(inputs, p.configFile())
	}
	if p.flaw != passwordUnhashed {
		inputs = append(inputs, password.UID)
	}
	if p.flaw == sizeInConfig {
		inputs = append(inputs, size)
	}
	if p.flaw == hashesVersion {
		inputs = append(inputs, password.ResourceVersion)
	}
	if p.flaw == wholeSpecHash {
		inputs = append(inputs, p.spec.Gateway.Env, p.spec.Gateway.PodLabels)
	}
	if p.spec.Secret != "" {
		var secret corev1.Secret
		if err := p.live.Get(ctx, client.ObjectKey{Namespace: p.store.GetNamespace(), Name: p.spec.Secret}, &secret); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		inputs = append(inputs, secret.Data)
	}
	return digest(inputs...), nil
}

func (p *pass) configFile() (text string) {
	for _, key := range slices.Sorted(maps.Keys(p.spec.Config)) {
		text += key + "=" + p.spec.Config[key] + "\n"
	}
	return text
}

// ensureRacks returns each rack's StatefulSet, or nil while one is being replaced. It
// keeps existing up to date, so that each rack sees what was done to those before it.
func (p *pass) ensureRacks(ctx context.Context, inputs string, existing []appsv1.StatefulSet) (racks []*appsv1.StatefulSet, err error) {
	calm := len(existing) > 0 && !slices.ContainsFunc(existing, func(set appsv1.StatefulSet) bool { return !settled(&set) })
	for _, rack := range p.spec.Racks {
		suffix := rack.Name
		if p.flaw == freshClaims {
			suffix += "-" + digest(p.spec.Image, p.configFile(), p.spec.Probe)[:6]
		}
		set := &appsv1.StatefulSet{ObjectMeta: p.named(suffix)}
		i := slices.IndexFunc(existing, func(o appsv1.StatefulSet) bool { return o.Name == set.Name })
		if i >= 0 {
			if wait, err := p.replaceForResize(ctx, &existing[i]); wait || err != nil {
				return nil, err
			}
		}
		if err := p.ensure(ctx, set, func() { p.render(set, inputs, calm, existing) }); err != nil {
			return nil, err
		}
		racks = append(racks, set)
		if i >= 0 {
			existing[i] = *set
		}
	}
	return racks, nil
}

func (p *pass) removeOtherRacks(ctx context.Context, existing []appsv1.StatefulSet, racks []*appsv1.StatefulSet) error {
	if p.flaw == freshClaims && slices.ContainsFunc(racks, func(set *appsv1.StatefulSet) bool { return !settled(set) }) {
		return nil
	}
	for _, old := range existing {
		wanted := slices.ContainsFunc(racks, func(set *appsv1.StatefulSet) bool { return set.Name == old.Name })
		if wanted || old.DeletionTimestamp != nil {
			continue
		}
		if err := p.Delete(ctx, &old, client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// settled tells whether a StatefulSet has all its pods, ready and up to date.
func settled(set *appsv1.StatefulSet) bool {
	want, status := *set.Spec.Replicas, set.Status
	return status.ObservedGeneration == set.Generation && status.Replicas == want && status.ReadyReplicas == want && status.UpdatedReplicas == want
}

package kinds

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var dataPath = field.NewPath("data")

var configMapRules = rules[corev1.ConfigMap]{
	validate: func(c *checker, m, old *corev1.ConfigMap) {
		binaryPath := field.NewPath("binaryData")
		c.dataSize(dataKeys(c, dataPath, m.Data) + dataKeys(c, binaryPath, m.BinaryData))
		for _, key := range slices.Sorted(maps.Keys(m.BinaryData)) {
			_, twice := m.Data[key]
			c.invalid(twice, dataPath.Key(key), key, "duplicate of key present in binaryData")
		}
		if old != nil && c.frozen(m.Immutable, old.Immutable) {
			c.forbidden(!same(m.Data, old.Data), dataPath, frozenMessage)
			c.forbidden(!same(m.BinaryData, old.BinaryData), binaryPath, frozenMessage)
		}
	},
}

var secretRules = rules[corev1.Secret]{
	defaults: func(s *corev1.Secret, _ Version) {
		fill(&s.Type, corev1.SecretTypeOpaque)
		if s.Data == nil && len(s.StringData) > 0 {
			s.Data = map[string][]byte{}
		}
		for key, value := range s.StringData {
			s.Data[key] = []byte(value)
		}
		s.StringData = nil
	},
	validate: validateSecret,
	fields:   func(s *corev1.Secret) fields.Set { return fields.Set{"type": string(s.Type)} },
}

func validateSecret(c *checker, s, old *corev1.Secret) {
	c.dataSize(dataKeys(c, dataPath, s.Data))
	lacks := func(key string) bool {
		_, ok := s.Data[key]
		return !ok
	}
	needsJSON := func(key string) {
		var config map[string]json.RawMessage
		if !c.missing(lacks(key), dataPath.Key(key)) {
			c.invalid(json.Unmarshal(s.Data[key], &config) != nil, dataPath.Key(key), "<secret contents redacted>", "must be a JSON object")
		}
	}
	switch s.Type {
	case corev1.SecretTypeServiceAccountToken:
		c.missing(s.Annotations[corev1.ServiceAccountNameKey] == "", metaPath.Child("annotations").Key(corev1.ServiceAccountNameKey))
	case corev1.SecretTypeDockercfg:
		needsJSON(corev1.DockerConfigKey)
	case corev1.SecretTypeDockerConfigJson:
		needsJSON(corev1.DockerConfigJsonKey)
	case corev1.SecretTypeBasicAuth:
		c.missing(lacks(corev1.BasicAuthUsernameKey) && lacks(corev1.BasicAuthPasswordKey), dataPath.Key(corev1.BasicAuthUsernameKey))
	case corev1.SecretTypeSSHAuth:
		c.missing(len(s.Data[corev1.SSHAuthPrivateKey]) == 0, dataPath.Key(corev1.SSHAuthPrivateKey))
	case corev1.SecretTypeTLS:
		c.missing(lacks(corev1.TLSCertKey), dataPath.Key(corev1.TLSCertKey))
		c.missing(lacks(corev1.TLSPrivateKeyKey), dataPath.Key(corev1.TLSPrivateKeyKey))
	}
	if old != nil {
		immutable(c, field.NewPath("type"), s.Type, old.Type)
		c.forbidden(c.frozen(s.Immutable, old.Immutable) && !same(s.Data, old.Data), dataPath, frozenMessage)
	}
}

// dataKeys checks the keys, and returns the size of the values.
func dataKeys[V string | []byte](c *checker, p *field.Path, data map[string]V) (size int) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		c.matches(p.Key(key), key, configKey)
		size += len(data[key])
	}
	return size
}

func (c *checker) dataSize(size int) {
	if size > corev1.MaxSecretSize {
		c.add(field.TooLong(dataPath, "", corev1.MaxSecretSize))
	}
}

const frozenMessage = "field is immutable when `immutable` is set"

// frozen tells whether the old object was immutable, which cannot be undone.
func (c *checker) frozen(is, was *bool) bool {
	frozen := ptr.Deref(was, false)
	c.forbidden(frozen && !ptr.Deref(is, false), field.NewPath("immutable"), frozenMessage)
	return frozen
}

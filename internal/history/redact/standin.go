package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// StandIns makes harmless values to take the place of secret ones. Equal values get the
// same stand-in, and it has the form of the original as far as an operator may check
// that. It is numbered, not derived, so nothing can be guessed from it.
type StandIns struct {
	// Skip is how many numbers to leave out, for stand-ins that must differ from earlier ones.
	Skip  int
	given map[string]string
	// serving is the one certificate that stands in for all.
	serving *pki.Serving
}

// For returns a value's stand-in.
func (s *StandIns) For(value string) string {
	if s.given == nil {
		s.given = map[string]string{}
	}
	if _, known := s.given[value]; !known {
		standIn := s.make(value)
		s.given[value], s.given[standIn] = standIn, standIn
	}
	return s.given[value]
}

var (
	// A switch, a port or a duration is a setting, and many a file breaks without it.
	setting = regexp.MustCompile(`^(|true|false|\d{1,3}|(\d{1,3}(ms|[smhd]))+|[|>]-?|\{\}|\[\])$`)
	// A line of YAML, or of an .ini or .env file: what stays, the value, and the line's end.
	entry     = regexp.MustCompile(`(?s)^([\s-]*(?:[\w.-]{1,40}(?::\s+|:$|\s*=\s*\b|\s*=\s*["']))?["']?)(.*?)(["']?\s*)$`)
	scheme    = regexp.MustCompile(`^\w+://`)
	hexDigits = regexp.MustCompile(`^[0-9a-fA-F]+$`)
)

func (s *StandIns) make(value string) string {
	var document tree.Map
	switch {
	case setting.MatchString(value):
		return value
	case strings.HasPrefix(strings.TrimSpace(value), "-----BEGIN "):
		return s.forPEM(value)
	case json.Unmarshal([]byte(value), &document) == nil && document != nil:
		return fieldpath.Text(tree.MapStrings(document, s.For))
	case strings.Contains(strings.TrimSpace(value), "\n"):
		var lines strings.Builder
		for line := range strings.Lines(value) {
			m := entry.FindStringSubmatch(line)
			lines.WriteString(m[1] + s.For(m[2]) + m[3])
		}
		return lines.String()
	}
	return s.numbered(value)
}

func (s *StandIns) numbered(value string) string {
	n := s.Skip + len(s.given)/2 + 1
	if hexDigits.MatchString(value) {
		return fmt.Sprintf("1%0*d", len(value)-1, n)
	}
	if prefix := scheme.FindString(value); prefix != "" {
		return fmt.Sprintf("%sstand-in-%d.invalid", prefix, n)
	}
	standIn := fmt.Sprint("stand-in-", n)
	return standIn + strings.Repeat("x", max(len(value)-len(standIn), 0))
}

func (s *StandIns) forPEM(value string) string {
	if s.serving == nil {
		serving, err := pki.New()
		if err != nil {
			return s.numbered(value)
		}
		s.serving = &serving
	}
	var blocks []byte
	if strings.Contains(value, "CERTIFICATE") {
		blocks = append(blocks, s.serving.Certificate...)
	}
	if strings.Contains(value, "PRIVATE KEY") || len(blocks) == 0 {
		blocks = append(blocks, s.serving.Key...)
	}
	return string(blocks)
}

// IsSecret tells whether a manifest is a Secret's.
func IsSecret(o *unstructured.Unstructured) bool {
	return o.GetKind() == "Secret" && o.GetAPIVersion() == "v1"
}

// mapValues changes each of a Secret's values. It sees them decoded.
func mapValues(secret *unstructured.Unstructured, change func(string) string) {
	data, stringData := tree.As[tree.Map](secret.Object, "data"), tree.As[tree.Map](secret.Object, "stringData")
	for _, key := range tree.Keys(data) {
		text := fieldpath.Text(data[key])
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		data[key] = base64.StdEncoding.EncodeToString([]byte(change(text)))
	}
	for _, key := range tree.Keys(stringData) {
		stringData[key] = change(fieldpath.Text(stringData[key]))
	}
	// kubectl apply keeps a copy of the whole manifest here.
	unstructured.RemoveNestedField(secret.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

// Samples returns samples with stand-ins for the values of their Secrets, and whether
// there were any. A value that is also the name of a sample, or a word in one's spec such
// as a user's name, stays: it is in plain sight anyway, and the two may have to agree.
func Samples(samples []*unstructured.Unstructured) (disguised []*unstructured.Unstructured, changed bool) {
	inSight := sets.New[string]()
	for _, o := range samples {
		inSight.Insert(o.GetName(), o.GetNamespace())
		tree.Walk(o.Object["spec"], func(_ tree.Path, value any) bool {
			inSight.Insert(tree.As[string](value))
			return true
		})
	}
	var standIns StandIns
	for _, o := range samples {
		if IsSecret(o) {
			o, changed = o.DeepCopy(), true
			mapValues(o, func(text string) string {
				if inSight.Has(text) {
					return text
				}
				return standIns.For(text)
			})
		}
		disguised = append(disguised, o)
	}
	return disguised, changed
}

// DisguiseObject puts stand-ins for the known values wherever an object has them. If it
// is a Secret and all is set, each of its values gets one, known or not.
func (s *Secrets) DisguiseObject(o *unstructured.Unstructured, all bool, standIns *StandIns) {
	disguise := func(text string) string { return s.Disguise(text, standIns) }
	for field, value := range o.Object {
		if field != "data" || !IsSecret(o) {
			o.Object[field] = tree.MapStrings(value, disguise)
		}
	}
	if IsSecret(o) && all {
		mapValues(o, standIns.For)
	} else if IsSecret(o) {
		mapValues(o, disguise)
	}
}

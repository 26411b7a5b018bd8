// Package redact keeps the values of Secrets out of text that people will see.
package redact

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/kube"
)

// Mark is shown in place of a value.
const Mark = "(secret)"

// shortest is the length below which a value, such as "1", would be found in
// all kinds of text by chance.
const shortest = 4

// Secrets knows the values that Secrets have had. Its zero value knows none, and
// it is safe for concurrent use.
type Secrets struct {
	mu       sync.Mutex
	values   map[string]bool
	replacer *strings.Replacer
}

// Learn notes an object's values, if it is a Secret.
func (s *Secrets) Learn(o kube.Object) {
	secret, ok := o.(*corev1.Secret)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replacer = nil; s.values == nil {
		s.values = map[string]bool{}
	}
	for _, value := range secret.Data {
		// A service account's token comes with its namespace, which is no secret.
		if string(value) == secret.Namespace {
			continue
		}
		s.learn(base64.StdEncoding.EncodeToString(value))
		// Logs come a line at a time, and often quoted.
		for line := range strings.Lines(string(value)) {
			quoted := strconv.Quote(strings.TrimSpace(line))
			s.learn(strings.TrimSpace(line))
			s.learn(quoted[1 : len(quoted)-1])
		}
	}
}

func (s *Secrets) learn(value string) {
	if len(value) >= shortest {
		s.values[value] = true
	}
}

// Hide returns text with Mark in place of each known value.
func (s *Secrets) Hide(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replacer == nil {
		// Hiding twice must not find a value such as "secret" in the mark.
		pairs := []string{Mark, Mark}
		longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
		for _, value := range slices.SortedFunc(maps.Keys(s.values), longestFirst) {
			pairs = append(pairs, value, Mark)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return s.replacer.Replace(text)
}

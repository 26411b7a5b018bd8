// Package redact keeps the values of Secrets out of what people will see or commit. In
// text it puts a mark in their place, and in objects that must still work, a stand-in.
package redact

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Mark is shown in place of a value.
const Mark = "(secret)"

// shortest is the length below which a value, such as "1", would be found in
// all kinds of text by chance.
const shortest = 4

// Secrets knows the values that Secrets have had. Its zero value knows none, and
// it is safe for concurrent use.
type Secrets struct {
	mu     sync.Mutex
	values map[string]*value
	// longestFirst has the values in the order to look for them, or is nil.
	longestFirst []*value
	// names has the names, API groups, images and ports that the cluster shows anyone.
	// A Secret often repeats one, as in "provider: rabbitmq".
	names sets.Set[string]
}

// Learn notes a Secret's values, or any other object's names. The object may be one
// that was only sent, and refused.
func (s *Secrets) Learn(o kube.Object) {
	if o == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.learnNames(o)
	for _, text := range valuesOf(o) {
		s.learnValue(text)
	}
}

// LearnNames is Learn for an object whose values, if it is a Secret, may be shown.
func (s *Secrets) LearnNames(o kube.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.learnNames(o)
}

func (s *Secrets) learnNames(o kube.Object) {
	key := kube.KeyOf(o)
	if key.Kind == "Event" {
		return
	}
	if s.names == nil {
		s.names = sets.New[string]()
	}
	s.names.Insert(key.Name, key.Namespace, key.Group)
	switch o := o.(type) {
	case *corev1.Pod:
		for _, c := range o.Spec.Containers {
			s.names.Insert(c.Name, c.Image)
		}
	case *corev1.Service:
		for _, port := range o.Spec.Ports {
			s.names.Insert(strconv.Itoa(int(port.Port)))
		}
	}
}

// valuesOf returns nothing unless the object is a Secret.
func valuesOf(o kube.Object) (values []string) {
	switch o := o.(type) {
	case *corev1.Secret:
		for _, data := range o.Data {
			values = append(values, string(data))
		}
		return slices.AppendSeq(values, maps.Values(o.StringData))
	case *unstructured.Unstructured:
		if IsSecret(o) {
			mapValues(o.DeepCopy(), func(text string) string {
				values = append(values, text)
				return text
			})
		}
	}
	return values
}

// credential matches a setting within a file that an operator may take out and use alone.
var credential = regexp.MustCompile(`(?i)(?:pass|pwd|secret|token|key|auth)\w*"?\s*[:=]\s*["']?([^\s"',}]+)|://[^/:@\s]*:([^/@\s]+)@`)

func (s *Secrets) learnValue(text string) {
	if s.values[text] != nil {
		return
	}
	s.add(text)
	// Logs come a line at a time.
	for line := range strings.Lines(text) {
		s.add(strings.TrimSpace(line))
	}
	for _, m := range credential.FindAllStringSubmatch(text, -1) {
		s.add(m[1] + m[2])
	}
}

func (s *Secrets) add(text string) {
	if len(text) < shortest || s.values[text] != nil || slices.Contains([]string{"true", "false", "null"}, text) {
		return
	}
	if s.values == nil {
		s.values = map[string]*value{}
	}
	s.values[text], s.longestFirst = &value{text: text}, nil
}

// Hide returns text with Mark in place of each known value, however it is encoded.
func (s *Secrets) Hide(text string) string {
	return s.replace(text, func(string, encoding) string { return Mark })
}

// Disguise returns text with a stand-in in place of each known value, encoded alike.
func (s *Secrets) Disguise(text string, standIns *StandIns) string {
	return s.replace(text, func(value string, encode encoding) string { return encode(standIns.For(value)) })
}

func (s *Secrets) replace(text string, with func(value string, encode encoding) string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.longestFirst == nil {
		s.longestFirst = slices.SortedFunc(maps.Values(s.values), func(a, b *value) int {
			return cmp.Or(len(b.text)-len(a.text), cmp.Compare(a.text, b.text))
		})
	}
	for _, v := range s.longestFirst {
		text = v.replace(text, with, s.isName)
	}
	return text
}

// isName tells whether a value is a name in the cluster, or whole words of one.
func (s *Secrets) isName(text string) bool {
	for name := range s.names {
		if strings.Contains(name, text) && strings.Contains(spaced(name), spaced(text)) {
			return true
		}
	}
	return false
}

var punctuation = regexp.MustCompile(`[^a-zA-Z0-9]`)

func spaced(text string) string { return " " + punctuation.ReplaceAllString(text, " ") + " " }

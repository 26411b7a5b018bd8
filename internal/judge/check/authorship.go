package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
)

// authored is what the user wrote. A bad image, an impossible placement or an invalid
// value is excused only if it is found here: the operator's own are its faults.
type authored struct {
	// values has the strings and numbers, and keys the names of fields and map entries.
	values, keys sets.Set[string]
	// nested has each key after its parent's, as in "podAntiAffinity.required…".
	nested sets.Set[string]
	// names has the objects' names and namespaces, of which most other names are made.
	names sets.Set[string]
}

func newAuthored() authored {
	return authored{sets.New[string](), sets.New[string](), sets.New[string](), sets.New[string]()}
}

func (j *judge) findWritten() authored {
	a := newAuthored()
	for _, e := range j.Edits {
		for _, key := range e.After.Keys() {
			if o := e.After.Get(key); o != e.Before.Get(key) {
				a.add(o.Object)
				a.names.Insert(key.Name, key.Namespace)
			}
		}
	}
	for _, e := range j.History {
		if injected, ok := e.Fact.(history.Injected); ok {
			a.add(injected.Values)
		}
	}
	return a
}

// writtenIn returns what one input holds at a moment.
func (j *judge) writtenIn(key kube.Key, at int) authored {
	a := newAuthored()
	if input := j.InputsAt(at).Get(key); input != nil {
		a.add(input.Object)
	}
	return a
}

// add leaves out the keys that every object has at its top, such as spec.
func (a authored) add(object tree.Map) {
	for _, value := range object {
		a.addValue("", value)
	}
}

func (a authored) addValue(parent string, value any) {
	switch value := value.(type) {
	case tree.List:
		for _, item := range value {
			a.addValue(parent, item)
		}
	case tree.Map:
		for key, item := range value {
			a.keys.Insert(key)
			a.nested.Insert(parent + "." + key)
			a.addValue(key, item)
		}
	case string, int64:
		a.values.Insert(fieldpath.Text(value))
	}
}

// has tells whether the user wrote a text, as a value or as a key.
func (a authored) has(text string) bool { return a.values.Has(text) || a.keys.Has(text) }

// wentInto tells whether a text is the user's, or is built around something of theirs,
// as a pod's name is around that of its role.
func (a authored) wentInto(text string) bool {
	if a.has(text) {
		return true
	}
	// Shorter values are found in any text by chance.
	const distinctive = 3
	for value := range a.values {
		if len(value) < distinctive || !strings.Contains(text, value) {
			continue
		}
		// Every name holds the object's, which is to blame only if it is most of it.
		if !a.names.Has(value) || 2*len(value) > len(text) {
			return true
		}
	}
	return false
}

// choseImage tells whether the user wrote the part of an image that makes it bad: the
// registry if that does not exist, and otherwise the whole, the repository or the tag.
func (a authored) choseImage(image string) bool {
	if a.values.Has(image) {
		return true
	}
	if registry, _, _ := strings.Cut(image, "/"); strings.HasSuffix(registry, ".invalid") {
		return slices.ContainsFunc(a.values.UnsortedList(), func(v string) bool { return strings.HasPrefix(v, registry) })
	}
	colon := strings.LastIndex(image, ":")
	repository, tag := image[:max(colon, 0)], image[colon+1:]
	return colon >= 0 && a.values.HasAny(repository, tag, strings.TrimPrefix(tag, "v"))
}

// quotedValue matches the start of a validation error that has a string or a number,
// such as `Invalid value: "Foo_": a lowercase RFC 1123 label…`.
var quotedValue = regexp.MustCompile(`^[A-Za-z ]+: ("(?:[^"\\]|\\.)+"|-?\d+)(?::|$)`)

// valueIn returns the value that a validation error blames, if it quotes one.
func valueIn(cause metav1.StatusCause) (string, bool) {
	m := quotedValue.FindStringSubmatch(cause.Message)
	if m == nil {
		return "", false
	}
	if text, err := strconv.Unquote(m[1]); err == nil {
		return text, true
	}
	return m[1], true
}

// wroteValueOf tells whether a validation error quotes a value of the user's.
func (a authored) wroteValueOf(cause metav1.StatusCause) bool {
	value, quoted := valueIn(cause)
	return quoted && a.wentInto(value)
}

var index = regexp.MustCompile(`\[\d+\]`)

// wroteAround tells whether a validation error that quotes no value is about a
// structure of the user's. For a field that is missing, that is the one that should
// hold it.
func (a authored) wroteAround(cause metav1.StatusCause) bool {
	if _, quoted := valueIn(cause); quoted {
		return false
	}
	path := tree.Path(strings.FieldsFunc(index.ReplaceAllString(cause.Field, ""), func(r rune) bool { return strings.ContainsRune(".[]", r) }))
	if cause.Type != metav1.CauseTypeFieldValueRequired && a.keys.Has(path.Last()) {
		return true
	}
	if a.keys.Has(path.Parent().Last()) {
		return true
	}
	// An empty claim lacks spec.resources[storage], and so its parent too.
	return cause.Type == metav1.CauseTypeFieldValueRequired && len(path) == 3 && a.keys.Has(path[0])
}

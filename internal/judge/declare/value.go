package declare

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
)

// Value is a constant ("1", "25%", "true"), a path into an object, or a test of
// one (".spec.strategy=OnDelete"). Of several joined by " or ", the first that
// is set and not zero counts.
type Value string

var (
	constant = regexp.MustCompile(`^(\d+%?|true|false)$`)
	// The text of a test has no bracket, so a filter's == is not mistaken for one.
	test = regexp.MustCompile(`^(.*[^=])=([^=\]]*)$`)
)

func (v Value) terms() []string {
	if v == "" {
		return nil
	}
	return strings.Split(string(v), " or ")
}

func (v Value) validate() error {
	for _, term := range v.terms() {
		if constant.MatchString(term) {
			continue
		}
		if m := test.FindStringSubmatch(term); m != nil {
			term = m[1]
		}
		if err := fieldpath.Validate(term); err != nil {
			return fmt.Errorf("expected a number, a percentage, true, false or a path: %w", err)
		}
	}
	return nil
}

// read returns "" if nothing is set. True and false read as 1 and 0.
func (v Value) read(o kube.Object) (text string) {
	var content map[string]any
	for _, term := range v.terms() {
		if !constant.MatchString(term) {
			if content == nil {
				content = fieldpath.Content(o)
			}
			term = lookUp(content, term)
		}
		switch term {
		case "":
		case "0", "0%", "false":
			text = "0"
		case "true":
			return "1"
		default:
			return term
		}
	}
	return text
}

func lookUp(content map[string]any, term string) string {
	if m := test.FindStringSubmatch(term); m != nil {
		return strconv.FormatBool(fieldpath.Text(fieldpath.Get(content, m[1])) == m[2])
	}
	if value := fieldpath.Get(content, term); value != nil {
		return fieldpath.Text(value)
	}
	return ""
}

// True tells whether the value is set in o, and neither zero nor false.
func (v Value) True(o kube.Object) bool {
	text := v.read(o)
	return text != "" && text != "0"
}

// Number returns the value in o, with a percentage taken of total and left for
// the caller to round. It is not ok if the value is unset or no number.
func (v Value) Number(o kube.Object, total int) (n float64, ok bool) {
	text, percent := strings.CutSuffix(v.read(o), "%")
	whole, err := strconv.Atoi(text)
	if percent {
		return float64(whole*total) / 100, err == nil
	}
	return float64(whole), err == nil
}

// Paths returns the paths that the value reads.
func (v Value) Paths() (paths []string) {
	for _, term := range v.terms() {
		if m := test.FindStringSubmatch(term); m != nil {
			paths = append(paths, m[1])
		} else if !constant.MatchString(term) {
			paths = append(paths, term)
		}
	}
	return paths
}

package kinds

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	metaPath   = field.NewPath("metadata")
	specPath   = field.NewPath("spec")
	statusPath = field.NewPath("status")
)

// A checker collects what is wrong with one write. Its methods that take a
// condition report only if it holds.
type checker struct {
	Version
	errs field.ErrorList
}

func (c *checker) add(errs ...*field.Error) { c.errs = append(c.errs, errs...) }

func (c *checker) missing(cond bool, p *field.Path) bool {
	if cond {
		c.add(field.Required(p, ""))
	}
	return cond
}

func (c *checker) invalid(cond bool, p *field.Path, value any, why string) bool {
	if cond {
		c.add(field.Invalid(p, value, why))
	}
	return cond
}

func (c *checker) forbidden(cond bool, p *field.Path, why string) bool {
	if cond {
		c.add(field.Forbidden(p, why))
	}
	return cond
}

// A format lists what is wrong with a string.
type format func(string) []string

var (
	dnsLabel      format = validation.IsDNS1123Label
	dnsSubdomain  format = validation.IsDNS1123Subdomain
	qualifiedName format = validation.IsQualifiedName
	labelValue    format = validation.IsValidLabelValue
	configKey     format = validation.IsConfigMapKey
)

func atMost(length int) format {
	return func(s string) []string {
		if len(s) > length {
			return []string{validation.MaxLenError(length)}
		}
		return nil
	}
}

func (c *checker) all(p *field.Path, value any, problems []string) {
	for _, why := range problems {
		c.add(field.Invalid(p, value, why))
	}
}

func (c *checker) matches(p *field.Path, s string, f format) { c.all(p, s, f(s)) }

func (c *checker) optional(p *field.Path, s string, f format) {
	if s != "" {
		c.matches(p, s, f)
	}
}

func (c *checker) ifSet(p *field.Path, s *string, f format) {
	if s != nil {
		c.matches(p, *s, f)
	}
}

func (c *checker) required(p *field.Path, s string, f format) {
	if !c.missing(s == "", p) {
		c.matches(p, s, f)
	}
}

func (c *checker) port(p *field.Path, port int32) {
	c.all(p, port, validation.IsValidPortNum(int(port)))
}

func (c *checker) portOrName(p *field.Path, port intstr.IntOrString) {
	if port.Type == intstr.Int {
		c.port(p, port.IntVal)
	} else {
		c.matches(p, port.StrVal, validation.IsValidPortName)
	}
}

func (c *checker) labels(p *field.Path, labels map[string]string) {
	c.sorted(metavalidation.ValidateLabels(labels, p))
}

func (c *checker) annotations(p *field.Path, annotations map[string]string) {
	c.sorted(apivalidation.ValidateAnnotations(annotations, p))
}

func (c *checker) selector(p *field.Path, s *metav1.LabelSelector) {
	c.sorted(metavalidation.ValidateLabelSelector(s, metavalidation.LabelSelectorValidationOptions{}, p))
}

// sorted adds errors that were found in map order.
func (c *checker) sorted(errs field.ErrorList) {
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	c.add(errs...)
}

// countOrPercent checks a value such as maxUnavailable and returns its number.
func (c *checker) countOrPercent(p *field.Path, v *intstr.IntOrString, capped bool) int {
	if v == nil {
		return 0
	}
	if v.Type == intstr.Int {
		atLeast(c, p, &v.IntVal, 0)
		return int(v.IntVal)
	}
	c.matches(p, v.StrVal, validation.IsValidPercent)
	percent, _ := strconv.Atoi(strings.TrimSuffix(v.StrVal, "%"))
	c.invalid(capped && percent > 100, p, v, "must not be greater than 100%")
	return percent
}

// A member is one of several fields that exclude each other.
type member struct {
	name string
	set  bool
}

// union demands exactly one member, and names the first that is set.
func (c *checker) union(p *field.Path, what string, members ...member) (first string) {
	for _, m := range members {
		if m.set && !c.forbidden(first != "", p.Child(m.name), "may not specify more than 1 "+what+" type") {
			first = m.name
		}
	}
	c.missing(first == "", p)
	return first
}

func count(conds ...bool) (n int) {
	for _, cond := range conds {
		if cond {
			n++
		}
	}
	return n
}

// The checks below pass an optional field that is unset.

func atLeast[T int32 | int64](c *checker, p *field.Path, n *T, least T) {
	if n != nil && *n < least {
		c.add(field.Invalid(p, *n, fmt.Sprintf("must be greater than or equal to %d", least)))
	}
}

func between[T int32 | int64](c *checker, p *field.Path, n *T, least, most T) {
	if n != nil && (*n < least || *n > most) {
		c.add(field.Invalid(p, *n, fmt.Sprintf("must be between %d and %d, inclusive", least, most)))
	}
}

func oneOf[T ~string](c *checker, p *field.Path, value *T, allowed ...T) {
	if value != nil && !slices.Contains(allowed, *value) {
		c.add(field.NotSupported(p, *value, slices.DeleteFunc(slices.Clone(allowed), func(s T) bool { return s == "" })))
	}
}

func immutable[T any](c *checker, p *field.Path, value, old T) {
	c.invalid(!same(value, old), p, value, apivalidation.FieldImmutableErrorMsg)
}

// seen finds duplicates.
type seen[T comparable] map[T]bool

func (s seen[T]) once(c *checker, p *field.Path, value T) {
	if s[value] {
		c.add(field.Duplicate(p, value))
	}
	s[value] = true
}

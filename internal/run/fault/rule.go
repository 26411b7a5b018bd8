package fault

import (
	"cmp"
	"slices"
	"strings"
)

// Rule fails the next requests that match it. An empty field matches all.
type Rule struct {
	Verb string `json:"verb,omitempty"`
	// Resource is plural, with its subresource if any: "pods", "pods/status".
	Resource string `json:"resource,omitempty"`
	Name     string `json:"name,omitempty"`
	// Skip is how many matching requests pass first.
	Skip int `json:"skip,omitempty"`
	// Times defaults to 1, and As to Error.
	Times int     `json:"times,omitempty"`
	As    Outcome `json:"as,omitempty"`

	used bool
}

func (r Rule) String() string {
	return strings.TrimSpace(cmp.Or(r.Verb, "any request to") + " " + cmp.Or(r.Resource, "any resource") + " " + r.Name)
}

func (r Rule) matches(request *Request) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(r.Verb, request.info.Verb) && is(r.Resource, request.resource()) && is(r.Name, request.info.Name) &&
		(r.Resource != "" || !request.Incidental())
}

// Fail adds a rule.
func (l *Layer) Fail(rule Rule) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rules = append(l.rules, &rule)
}

// ruling spends the first rule that matches. The caller holds l.mu.
func (l *Layer) ruling(request *Request) Outcome {
	i := slices.IndexFunc(l.rules, func(r *Rule) bool { return r.matches(request) })
	if i < 0 {
		return Answer
	}
	rule := l.rules[i]
	if rule.Skip > 0 {
		rule.Skip--
		return Answer
	}
	rule.used = true
	rule.Times--
	if rule.Times <= 0 {
		l.rules = slices.Delete(l.rules, i, i+1)
	}
	return cmp.Or(rule.As, Error)
}

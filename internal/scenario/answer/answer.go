// Package answer is the format of "pods:", which says what pods reply when an operator asks
// them something. docs/pods.md describes it.
package answer

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"text/template"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
)

// Rule is the answers of some pods.
type Rule struct {
	// Selector is a label selector, as kubectl takes it. An empty one selects every pod.
	Selector string `json:"selector,omitempty"`
	// Exec and HTTP are replies. The first that fits is given.
	Exec []Exec `json:"exec,omitempty"`
	HTTP []HTTP `json:"http,omitempty"`
	// Log is a template of the pod's log.
	Log string `json:"log,omitempty"`
	// Command is a program that gets the calls that have no reply.
	Command string `json:"command,omitempty"`
	// Dir is where Command is looked for, and runs.
	Dir string `json:"-"`
}

// Exec is the outcome of a command in a container. Stdout and Stderr are templates.
type Exec struct {
	// Match is any part of the command, whose words are joined by spaces.
	Match  string `json:"match,omitempty"`
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	Exit   int    `json:"exit,omitempty"`
	// Starts keeps a pod unready until it has given this reply.
	Starts bool `json:"starts,omitempty"`
}

// HTTP is the reply to a request.
type HTTP struct {
	Port int `json:"port"`
	// An empty Method or Path fits any. A Path that ends in "*" fits those that begin so.
	Method string `json:"method,omitempty"`
	Path   string `json:"path,omitempty"`
	// Status is 200 if unset. Body is a template.
	Status int    `json:"status,omitempty"`
	Body   string `json:"body,omitempty"`
	// TLS makes the port serve HTTPS. Secret is a template of the name of the Secret with its
	// certificate, for where that is not evident.
	TLS    bool   `json:"tls,omitempty"`
	Secret string `json:"secret,omitempty"`
	// Starts keeps a pod unready until it has given this reply.
	Starts bool `json:"starts,omitempty"`
}

// Validate finds the mistakes that show without a pod.
func (r Rule) Validate() error {
	if len(r.Exec) == 0 && len(r.HTTP) == 0 && r.Log == "" && r.Command == "" {
		return errors.New("a rule under pods needs exec, http, log or command")
	}
	if _, err := labels.Parse(r.Selector); err != nil {
		return fmt.Errorf("the selector %q under pods: %w", r.Selector, err)
	}
	errs := []error{checkTemplates(r.Log)}
	for _, e := range r.Exec {
		errs = append(errs, e.validate())
	}
	for _, h := range r.HTTP {
		errs = append(errs, h.validate())
		if slices.ContainsFunc(r.HTTP, func(o HTTP) bool { return o.Port == h.Port && o.TLS != h.TLS }) {
			return fmt.Errorf("port %d has replies with tls and without; it can serve only one", h.Port)
		}
	}
	return errors.Join(errs...)
}

func (e Exec) validate() error {
	if e.Exit < 0 || e.Exit > math.MaxUint8 {
		return fmt.Errorf("an exit status is from 0 to 255, not %d", e.Exit)
	}
	return checkTemplates(e.Stdout, e.Stderr)
}

func (h HTTP) validate() error {
	switch {
	case h.Port < 1 || h.Port > math.MaxUint16:
		return errors.New("an http reply needs a port, from 1 to 65535")
	case h.Status != 0 && (h.Status < 200 || h.Status > 599):
		return fmt.Errorf("an http reply's status is from 200 to 599, not %d", h.Status)
	case h.Path != "" && (!strings.HasPrefix(h.Path, "/") || strings.Contains(h.Path, "?")):
		return fmt.Errorf("the path %q would match no request; begin it with a slash, and leave any query out", h.Path)
	case h.Secret != "" && !h.TLS:
		return fmt.Errorf("port %d has a secret for its certificate, so it needs tls: true", h.Port)
	}
	return checkTemplates(h.Body, h.Secret)
}

func checkTemplates(texts ...string) error {
	for _, text := range texts {
		if _, err := parse(text); err != nil {
			return err
		}
	}
	return nil
}

func parse(text string) (*template.Template, error) {
	return template.New("reply").Option("missingkey=error").Parse(text)
}

// Render fills in a template with a pod's fields, as in {{.metadata.name}}.
func Render(text string, pod *corev1.Pod) (string, error) {
	t, err := parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, fieldpath.Content(pod))
	return out.String(), err
}

// Selects tells whether the rule, which must be valid, is for a pod.
func (r Rule) Selects(pod *corev1.Pod) bool {
	selector, err := labels.Parse(r.Selector)
	return err == nil && selector.Matches(labels.Set(pod.Labels))
}

// HoldsBack tells whether the rule keeps a pod unready until the operator starts its server.
func (r Rule) HoldsBack(pod *corev1.Pod) bool {
	byExec := slices.ContainsFunc(r.Exec, func(e Exec) bool { return e.Starts })
	byHTTP := slices.ContainsFunc(r.HTTP, func(h HTTP) bool { return h.Starts })
	return (byExec || byHTTP) && r.Selects(pod)
}

// Fits tells whether the reply is for a command.
func (e Exec) Fits(command []string) bool {
	return strings.Contains(strings.Join(command, " "), e.Match)
}

// Fits tells whether the reply is for a request to its port.
func (h HTTP) Fits(r *http.Request) bool {
	if h.Method != "" && !strings.EqualFold(h.Method, r.Method) {
		return false
	}
	if prefix, open := strings.CutSuffix(h.Path, "*"); open || h.Path == "" {
		return strings.HasPrefix(r.URL.Path, prefix)
	}
	return r.URL.Path == h.Path
}

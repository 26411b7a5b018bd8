package step

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
)

// Condition is a statement about the objects that Of and Labels choose.
type Condition struct {
	Of        ObjectRef      `json:"of,omitempty"`
	Labels    string         `json:"labels,omitempty"`
	Count     *int           `json:"count,omitempty"`
	AtMost    *int           `json:"atMost,omitempty"`
	Ready     *int           `json:"ready,omitempty"`
	Disrupted *int           `json:"disrupted,omitempty"`
	Fields    map[string]any `json:"fields,omitempty"`
	Order     []string       `json:"order,omitempty"`
}

func (c *Condition) of() ObjectRef { return cmp.Or(c.Of, "Pod") }

// claims lists what the condition says, in brief.
func (c *Condition) claims() (claims []string) {
	for i, n := range []*int{c.Count, c.AtMost, c.Ready, c.Disrupted} {
		if n != nil {
			claims = append(claims, fmt.Sprintf([]string{"%d in all", "at most %d", "%d ready", "%d disrupted"}[i], *n))
		}
	}
	claims = append(claims, slices.Sorted(maps.Keys(c.Fields))...)
	if len(c.Order) > 0 {
		claims = append(claims, "in order")
	}
	return claims
}

func (c *Condition) String() string {
	return strings.TrimSpace(string(c.of())+" "+c.Labels) + ": " + strings.Join(c.claims(), ", ")
}

// Validate checks that the condition says something, in a form that can hold.
func (c *Condition) Validate() error {
	if len(c.claims()) == 0 {
		return errors.New("this asserts nothing; give count, atMost, ready, disrupted, fields or order")
	}
	return c.validateParts()
}

func (c *Condition) validateParts() error {
	kind, _, _ := c.of().split()
	aboutPods := c.Ready != nil || c.Disrupted != nil || len(c.Order) > 0
	if aboutPods && !strings.EqualFold(kind, "Pod") {
		return errors.New("ready, disrupted and order are about pods; choose those by labels")
	}
	if len(c.Order) == 1 {
		return errors.New("order needs two selectors or more")
	}
	for _, selector := range append([]string{c.Labels}, c.Order...) {
		if _, err := labels.Parse(selector); err != nil {
			return fmt.Errorf("label selector %q: %w", selector, err)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(c.Fields)) {
		if err := fieldpath.Validate(path); err != nil {
			return err
		}
	}
	return nil
}

func exactly(got, want int) bool { return got == want }
func atLeast(got, want int) bool { return got >= want }
func atMost(got, want int) bool  { return got <= want }

// problems returns the ways in which the condition does not hold.
func (c *Condition) problems(w *World, enoughDisrupted func(got, want int) bool) (problems []string) {
	w.Machines.Publish(c.of().mayMatch)
	chosen := selectBy(w.Record.Live(c.of().matches), c.Labels)
	count := func(state string, objects []kube.Object, want *int, ok func(got, want int) bool) {
		if want != nil && !ok(len(objects), *want) {
			problems = append(problems, fmt.Sprintf("%d %s, not %d%s", len(objects), state, *want, listed(objects)))
		}
	}
	count("exist", chosen, c.Count, exactly)
	count("exist", chosen, c.AtMost, atMost)
	count("are ready", slices.DeleteFunc(slices.Clone(chosen), func(o kube.Object) bool {
		pod, ok := o.(*corev1.Pod)
		return !ok || !history.Available(pod)
	}), c.Ready, exactly)
	if c.Disrupted != nil {
		disrupted := c.disrupted(w)
		count("were disrupted", disrupted, c.Disrupted, enoughDisrupted)
		if len(chosen)+len(disrupted) == 0 && c.Count == nil {
			problems = append(problems, "there is no such pod")
		}
	}
	return slices.Concat(problems, c.wrongFields(w, chosen), c.wrongOrder(w, chosen))
}

func listed(objects []kube.Object) string {
	const shown = 8
	var names []string
	for _, o := range objects[:min(len(objects), shown)] {
		names = append(names, o.GetName())
	}
	switch {
	case len(objects) == 0:
		return ""
	case len(objects) > shown:
		names = append(names, "…")
	}
	return " (" + strings.Join(names, ", ") + ")"
}

func (c *Condition) disrupted(w *World) (pods []kube.Object) {
	for _, e := range w.Record.History()[w.counted:] {
		if write, ok := e.Fact.(history.Write); ok && write.Disrupts() && c.of().matches(write.Key) {
			pods = append(pods, write.Before)
		}
	}
	return selectBy(pods, c.Labels)
}

func (c *Condition) wrongFields(w *World, chosen []kube.Object) (problems []string) {
	if len(c.Fields) > 0 && len(chosen) == 0 {
		return []string{"there is no such object"}
	}
	for _, path := range slices.Sorted(maps.Keys(c.Fields)) {
		want := fieldpath.Text(c.Fields[path])
		for _, o := range chosen {
			if got := fieldpath.Text(fieldpath.Get(fieldpath.Content(o), path)); got != want {
				problems = append(problems, fmt.Sprintf("%s of %s is %s, not %s", path, o.GetName(), w.shown(o, got), w.shown(o, want)))
				break
			}
		}
	}
	return problems
}

// shown returns a field's value as a report may quote it.
func (w *World) shown(o kube.Object, value string) string {
	if _, isSecret := o.(*corev1.Secret); isSecret && value != "null" {
		return redact.Mark
	}
	return printable.Abridge(w.Record.Hide(value), 200)
}

func (c *Condition) wrongOrder(w *World, chosen []kube.Object) []string {
	if len(c.Order) == 0 {
		return nil
	}
	created, ready := map[types.UID]int{}, map[types.UID]int{}
	for moment, e := range w.Record.History() {
		write, _ := e.Fact.(history.Write)
		if pod, ok := write.After.(*corev1.Pod); ok && write.Before == nil {
			created[pod.UID] = moment
		} else if ok && history.Available(pod) {
			ready[pod.UID] = cmp.Or(ready[pod.UID], moment)
		}
	}
	var earlier []kube.Object
	for _, selector := range c.Order {
		later := selectBy(chosen, selector)
		if len(later) == 0 {
			return []string{"no pod matches " + selector}
		}
		for _, a := range earlier {
			for _, b := range later {
				if at, was := ready[a.GetUID()]; !was || at > created[b.GetUID()] {
					return []string{fmt.Sprintf("%s was created before %s was ready", b.GetName(), a.GetName())}
				}
			}
		}
		earlier = later
	}
	return nil
}

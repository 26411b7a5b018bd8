// Package compare plays one script to a real and a simulated API server, and
// reports the first place where their replies or watch events differ.
package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/e2e/generate"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// Pair is a real and a simulated API server.
type Pair struct {
	actual, simulated client
	version           kinds.Version
}

// NewPair connects to both servers, which run the same version.
func NewPair(actual, simulated *rest.Config, v kinds.Version) (*Pair, error) {
	a, errA := newClient(actual)
	s, errS := newClient(simulated)
	return &Pair{a, s, v}, errors.Join(errA, errS)
}

// Result is what one script showed.
type Result struct {
	// Codes are the real server's status codes, a step each.
	Codes []int
	// Events counts the watch events that were compared.
	Events int
	// Difference is nil if the servers agreed.
	Difference *Difference
}

// Difference is where two servers parted.
type Difference struct {
	// At names the step or the watch.
	At    string
	Lines []string
	// Transcript has every request so far, and both replies.
	Transcript string
}

// A side is one server's half of a script.
type side struct {
	client
	normaliser
	memory  generate.Memory
	watches []func(until string) ([]json.RawMessage, error)
}

func (p *Pair) newSide(c client) *side {
	return &side{client: c, normaliser: normaliser{p.version, map[string]string{}}}
}

func (s *side) play(ctx context.Context, step generate.Step) (generate.Request, reply, error) {
	request := step(&s.memory)
	r, err := s.do(ctx, request)
	var o generate.Object
	if err == nil && r.ok() {
		err = utiljson.Unmarshal(r.body, &o)
		s.memory.Learn(request, o)
	}
	return request, r, err
}

const scriptTimeout = 2 * time.Minute

// Play stops at the first difference, since the servers' states then differ.
// An error means that the comparison could not be made.
func (p *Pair) Play(ctx context.Context, script generate.Script) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	actual, simulated := p.newSide(p.actual), p.newSide(p.simulated)
	for _, s := range []*side{actual, simulated} {
		for _, request := range script.Watches {
			read, err := s.watch(ctx, request)
			if err != nil {
				return Result{}, err
			}
			s.watches = append(s.watches, read)
		}
	}

	var result Result
	var transcript strings.Builder
	for i, step := range append(script.Steps, func(*generate.Memory) generate.Request { return script.Last }) {
		request, want, errA := actual.play(ctx, step)
		_, got, errS := simulated.play(ctx, step)
		if err := errors.Join(errA, errS); err != nil {
			return result, err
		}
		at := fmt.Sprintf("step %d, %s", i+1, describe(request))
		fmt.Fprintf(&transcript, "%s\n  sent %s\n  real %d %s\n  simulated %d %s\n", at, show(request.Body),
			want.code, strings.TrimSpace(string(want.body)), got.code, strings.TrimSpace(string(got.body)))
		result.Codes = append(result.Codes, want.code)
		if lines := compareReplies(actual, simulated, want, got); len(lines) > 0 {
			result.Difference = &Difference{at, lines, transcript.String()}
			return result, nil
		}
	}
	if result.Codes[len(script.Steps)] != http.StatusCreated {
		return result, fmt.Errorf("both servers refused the object that ends the watches:\n%s", &transcript)
	}

	for i, request := range script.Watches {
		want, errA := actual.events(i, script.ID+"-last")
		got, errS := simulated.events(i, script.ID+"-last")
		if err := errors.Join(errA, errS); err != nil {
			return result, err
		}
		result.Events += len(want)
		if lines := compareEvents(want, got); len(lines) > 0 {
			result.Difference = &Difference{describe(request), lines, transcript.String()}
			break
		}
	}
	return result, nil
}

func describe(r generate.Request) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s", r.Method, r.Path, r.Query.Encode(), r.ContentType))
}

func compareReplies(actual, simulated *side, want, got reply) []string {
	if want.code != got.code || !sameBlame(want.body, got.body) {
		return []string{"real " + summary(want), "simulated " + summary(got)}
	}
	return diff("", actual.normalise(want.body), simulated.normalise(got.body))
}

func summary(r reply) string {
	var status struct{ Message string }
	_ = json.Unmarshal(r.body, &status) // Only a refusal needs its message shown.
	return fmt.Sprint(r.code, " ", status.Message)
}

func (s *side) events(watch int, until string) (events []any, err error) {
	raw, err := s.watches[watch](until)
	for _, event := range raw {
		events = append(events, s.normalise(event))
	}
	return events, err
}

func compareEvents(want, got []any) []string {
	for i := range min(len(want), len(got)) {
		if lines := diff(fmt.Sprintf("event %d of %d (simulated: of %d) ", i+1, len(want), len(got)), want[i], got[i]); len(lines) > 0 {
			return lines
		}
	}
	return diff("number of events", len(want), len(got))
}

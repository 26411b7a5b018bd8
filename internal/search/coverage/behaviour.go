package coverage

import (
	"fmt"
	"hash/crc32"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
)

// behaviours stands in for code coverage, which a command does not give. It
// takes what the operator does after each sort of step, which request follows
// which, what it is refused and complains of, and which situations coincide.
func behaviours(h history.History, situations []string) []uint32 {
	seen := sets.New[string]()
	var step, previous string
	for _, e := range h {
		switch fact := e.Fact.(type) {
		case history.Step:
			step = fact.Kind
		case history.Reconcile:
			previous = fact.Controller
		case history.Request:
			if request := fact.Verb + " " + fact.Resource; fact.Verb != "watch" && fact.Resource != "leases" {
				seen.Insert(previous + ", " + request)
				previous = request
			}
		case history.Write:
			if history.IsOperator(fact.Actor) && fact.Substantial() {
				seen.Insert(step + ": " + string(fact.Verb) + " " + fact.Key.Kind)
			}
		case history.Refusal:
			seen.Insert(fmt.Sprint(history.IsOperator(fact.Actor), fact.Verb, fact.Key.Kind, fact.Status.Code))
		case history.Complaint:
			seen.Insert(fmt.Sprintf("%.60s", finding.General(fmt.Sprintf("%.200s", fact.Text))))
		}
	}
	for i, a := range situations {
		for _, b := range situations[i:] {
			seen.Insert(a + " and " + b)
		}
	}
	hashes := sets.New[uint32]()
	for text := range seen {
		hashes.Insert(crc32.ChecksumIEEE([]byte(text)))
	}
	return sets.List(hashes)
}

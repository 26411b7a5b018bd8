package search

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/finding"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/search/generate"
)

const (
	recordVersion = 2
	recordPattern = "search-*.json"
)

// record is all that one shard of a search has done. It is saved as the search
// goes, for a later one to resume and for Merge to read.
type record struct {
	Version int    `json:"version"`
	Subject string `json:"subject"`
	Seed    uint64 `json:"seed"`
	Shard   int    `json:"shard"`
	Shards  int    `json:"shards"`
	// Finished is set if it ended by its own limit, or at a finding.
	Finished bool    `json:"finished"`
	Seconds  float64 `json:"seconds"`
	// Begun counts runs from their start, so that none is repeated. Swept counts
	// those that came from the sweep, and Edited those that went through the samples' fields.
	Begun  int `json:"begun"`
	Swept  int `json:"swept"`
	Edited int `json:"edited,omitempty"`

	// Build identifies the Programs and their manifests. Runs count only for one build.
	Build    string           `json:"build,omitempty"`
	Programs []engine.Program `json:"programs,omitempty"`
	// Rebuilt is set if the programs changed on disk while the search ran.
	Rebuilt bool `json:"rebuilt,omitempty"`
	// StandIns is set if the samples' Secrets were given other values.
	StandIns bool `json:"standIns,omitempty"`
	// Features has the progress of each that applies.
	Features map[string]progress `json:"features,omitempty"`

	Tally  tally            `json:"tally"`
	Leads  []*lead          `json:"findings"`
	Corpus []generate.Tried `json:"corpus,omitempty"`
	// Crashes are the scenarios that plain runs have called for, and that are still to be run.
	Crashes []draft.Draft `json:"crashes,omitempty"`
}

// tally counts what runs have shown.
type tally struct {
	Runs         int `json:"runs"`
	Inconclusive int `json:"inconclusive"`
	// Reached counts conclusive runs by situation, and Doubts the others by cause.
	Reached    map[string]int    `json:"reached"`
	Doubts     map[string]*doubt `json:"doubts"`
	NotChecked []string          `json:"notChecked"`
	// CannotTell counts the runs in which a check could not tell, by its reason.
	CannotTell map[string]int `json:"cannotTell,omitempty"`
	// Idle says why, if none of the checks asked for could fire in any run.
	Idle string `json:"idle,omitempty"`
	// Unused has the waivers that no run has needed.
	Unused []check.Waiver `json:"unusedWaivers"`
}

type doubt struct {
	Example string `json:"example"`
	Runs    int    `json:"runs"`
}

func tallyOf(o outcome) tally {
	t := tally{Runs: 1, Reached: map[string]int{}, CannotTell: map[string]int{}, Idle: o.Idle, Unused: o.UnusedWaivers}
	for _, reason := range o.CannotTell {
		t.CannotTell[reason]++
	}
	// A generated object may lack what is declared, which says nothing of the user's.
	t.NotChecked = slices.DeleteFunc(slices.Clone(o.NotChecked), func(why string) bool {
		return slices.Contains(o.NotSet, why) || t.CannotTell[why] > 0
	})
	if o.Verdict == engine.Inconclusive {
		first := firstLine(o.Doubts[0])
		t.Inconclusive, t.Doubts = 1, map[string]*doubt{fmt.Sprintf("%.60s", finding.General(first)): {printable.Abridge(first, 300), 1}}
		return t
	}
	for _, situation := range o.Seen.Situations {
		t.Reached[situation]++
	}
	return t
}

func (t *tally) add(more tally) {
	if t.Runs == 0 {
		*t = tally{Reached: map[string]int{}, Doubts: map[string]*doubt{}, Idle: more.Idle, Unused: slices.Clone(more.Unused)}
	}
	if t.CannotTell == nil {
		t.CannotTell = map[string]int{}
	}
	for reason, n := range more.CannotTell {
		t.CannotTell[reason] += n
	}
	if more.Runs > 0 && more.Idle == "" {
		t.Idle = ""
	}
	t.Runs += more.Runs
	t.Inconclusive += more.Inconclusive
	for situation, n := range more.Reached {
		t.Reached[situation] += n
	}
	for cause, d := range more.Doubts {
		if t.Doubts[cause] == nil {
			t.Doubts[cause] = &doubt{Example: d.Example}
		}
		t.Doubts[cause].Runs += d.Runs
	}
	t.NotChecked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.NotChecked, more.NotChecked))))
	t.Unused = slices.DeleteFunc(t.Unused, func(w check.Waiver) bool { return more.Runs > 0 && !slices.Contains(more.Unused, w) })
}

// IsRecord tells whether a file in a search's folder is its record, and no scenario.
func IsRecord(path string) bool {
	is, _ := filepath.Match(recordPattern, filepath.Base(path)) // The pattern is valid.
	return is
}

func (r *record) path(dir string) string {
	return filepath.Join(dir, strings.Replace(recordPattern, "*", fmt.Sprintf("%s-%d-%dof%d", r.Subject, r.Seed, r.Shard, r.Shards), 1))
}

func (r *record) save(dir string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return writeFile(r.path(dir), text)
}

// loadRecord expects the scenario files beside it, wherever both have been moved.
func loadRecord(path string) (*record, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := &record{}
	err = kjson.Unmarshal(text, r)
	switch {
	case r.Version > recordVersion:
		return nil, fmt.Errorf("%s is of version %d, and this rollcheck reads version %d; a newer one may", path, r.Version, recordVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged; remove it to start that search afresh: %w", path, err)
	case !r.wellFormed():
		return nil, fmt.Errorf("%s is not the record of a search", path)
	}
	if r.Version == 1 {
		r.migrateFromVersion1()
	}
	for _, l := range r.Leads {
		moved := filepath.Join(filepath.Dir(path), filepath.Base(l.Scenario))
		l.Rerun = strings.Replace(l.Rerun, shellescape.Quote(l.Scenario), shellescape.Quote(moved), 1)
		l.Scenario, l.Step.File = moved, moved
	}
	return r, nil
}

func (r *record) wellFormed() bool {
	if r.Version < 1 || r.Shards < 1 {
		return false
	}
	if slices.ContainsFunc(r.Leads, func(l *lead) bool { return l == nil || len(l.Signatures) == 0 }) {
		return false
	}
	hasCounts := r.Tally.Reached != nil && r.Tally.Doubts != nil
	return r.Tally.Runs == 0 || hasCounts
}

// migrateFromVersion1 gives each finding its symptom and its kind of step, which version 1
// has only in the lead's signatures.
func (r *record) migrateFromVersion1() {
	for _, l := range r.Leads {
		latest := l.Signatures[len(l.Signatures)-1]
		if i := strings.LastIndex(latest, afterStep); i >= 0 {
			l.Symptom, l.Step.Kind = latest[:i], latest[i+len(afterStep):]
		}
	}
	r.Version = recordVersion
}

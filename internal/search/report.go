package search

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/engine"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/search/coverage"
)

// Report is what a search found, or the evidence of what it tried.
type Report struct {
	// Version is that of the JSON form.
	Version int            `json:"version"`
	Verdict engine.Verdict `json:"verdict"`
	// Runs counts the scenarios tried, without those of shrinking. Seconds is how
	// long that took, summed over shards.
	Runs     int       `json:"runs"`
	Seconds  float64   `json:"seconds"`
	Findings []Finding `json:"findings"`
	// Reached counts the conclusive runs that got to each situation, even if none did.
	Reached map[string]int `json:"reached"`
	// Programs says what ran as each release.
	Programs []engine.Program `json:"programs,omitempty"`
	// Features says what became of each that the samples have a place for.
	Features map[string]Coverage `json:"features,omitempty"`
	// CannotTell counts the runs in which a check could not tell, by its reason.
	CannotTell map[string]int `json:"cannotTell,omitempty"`
	// Inconclusive counts the runs that may have tested nothing, by an example of
	// each cause.
	Inconclusive map[string]int `json:"inconclusive,omitempty"`
	// Doubts are the reasons for an inconclusive verdict.
	Doubts        []string       `json:"doubts,omitempty"`
	NotChecked    []string       `json:"notChecked,omitempty"`
	UnusedWaivers []check.Waiver `json:"unusedWaivers,omitempty"`
}

// Merge adds up the searches saved under some folders, at any depth. It is
// inconclusive if a shard is missing, or has not finished.
func Merge(dirs ...string) (*Report, error) {
	var records []*record
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !IsRecord(path) || entry.IsDir() {
				return err
			}
			r, err := loadRecord(path)
			switch {
			case err != nil:
				return err
			case len(records) > 0 && r.Subject != records[0].Subject:
				return fmt.Errorf("%s is of another operator, or of other samples or options, than %s; keep each in its own folder", path, records[0].path(""))
			case !slices.ContainsFunc(records, func(o *record) bool { return o.path("") == r.path("") }):
				records = append(records, r)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("there is no %s under %s, so no search has saved its results there", recordPattern, strings.Join(dirs, " or "))
	}
	return newReport(records, missingShards(records)), nil
}

func missingShards(records []*record) (doubts []string) {
	for _, r := range records {
		for shard := range r.Shards {
			if !slices.ContainsFunc(records, func(o *record) bool { return o.Seed == r.Seed && o.Shards == r.Shards && o.Shard == shard }) {
				doubts = append(doubts, fmt.Sprintf("shard %d/%d of seed %d is missing", shard, r.Shards, r.Seed))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(doubts)))
}

func newReport(records []*record, doubts []string) *Report {
	r := &Report{Version: 1, Findings: []Finding{}, Reached: map[string]int{}, Inconclusive: map[string]int{}, Doubts: doubts}
	var sum tally
	for _, shard := range records {
		sum.add(shard.Tally)
		r.Seconds += shard.Seconds
		for _, l := range shard.Leads {
			r.include(l.Finding)
		}
		if !shard.Finished {
			r.Doubts = append(r.Doubts, fmt.Sprintf("shard %d/%d of seed %d was interrupted; the same command resumes it", shard.Shard, shard.Shards, shard.Seed))
		}
	}
	r.Runs, r.NotChecked, r.UnusedWaivers = sum.Runs, sum.NotChecked, sum.Unused
	for _, situation := range coverage.Situations() {
		r.Reached[situation] = sum.Reached[situation]
	}
	for _, d := range sum.Doubts {
		r.Inconclusive[d.Example] += d.Runs
	}
	r.Programs, r.CannotTell, r.Features = records[0].Programs, sum.CannotTell, map[string]Coverage{}
	features := addUpTours(records)
	for feature, p := range features {
		r.Features[feature] = p.coverage()
	}
	r.Doubts = slices.Concat(r.Doubts, doubtsOfBuilds(records), doubtsOfRuns(sum, records[0].StandIns), doubtsOfTour(features))
	switch {
	case len(r.Findings) > 0:
		r.Verdict, r.Doubts = engine.Findings, nil
	case len(r.Doubts) > 0:
		r.Verdict = engine.Inconclusive
	default:
		r.Verdict = engine.Passed
	}
	return r
}

// doubtsOfBuilds keeps one build's runs from passing another.
func doubtsOfBuilds(records []*record) []string {
	for _, r := range records {
		if r.Rebuilt {
			return []string{"the operator was rebuilt while the search ran; run it again"}
		}
		if r.Build != records[0].Build {
			return []string{fmt.Sprintf("%s and %s are of different builds of the operator, so their runs do not add up", records[0].path(""), r.path(""))}
		}
	}
	return nil
}

func doubtsOfRuns(sum tally, standIns bool) (doubts []string) {
	if sum.Runs > 0 && 2*sum.Inconclusive >= sum.Runs {
		doubts = append(doubts, fmt.Sprintf("%d of %s were inconclusive", sum.Inconclusive, plural(sum.Runs, "run")))
	}
	if sum.Reached[coverage.Rollout] == 0 {
		doubts = append(doubts, "no edit ever replaced a pod, so no rollout was tested")
	}
	if standIns && len(doubts) > 0 {
		doubts = append(doubts, "the samples' Secrets had stand-in values; if the operator checks them, give --with-secrets")
	}
	if sum.Idle != "" {
		doubts = append(doubts, sum.Idle)
	}
	return doubts
}

// include keeps the shortest scenario of those with one signature.
func (r *Report) include(f Finding) {
	switch i := slices.IndexFunc(r.Findings, func(o Finding) bool { return signature(o.Finding) == signature(f.Finding) }); {
	case i < 0:
		r.Findings = append(r.Findings, f)
	case f.Steps < r.Findings[i].Steps:
		r.Findings[i] = f
	}
}

// String gives the findings, or else what was reached, and then the verdict.
func (r *Report) String() string {
	var b strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "%s\n\n", f)
	}
	if len(r.Findings) == 0 {
		r.writeEvidence(&b)
	}
	for _, w := range r.UnusedWaivers {
		fmt.Fprintf(&b, "a waiver matched nothing: %s (%s)\n", w.Check, w.Reason)
	}
	for _, skipped := range r.NotChecked {
		fmt.Fprintln(&b, "not checked:", skipped)
	}
	for _, reason := range slices.Sorted(maps.Keys(r.CannotTell)) {
		fmt.Fprintf(&b, "not checked, in %s: %s\n", plural(r.CannotTell[reason], "run"), reason)
	}
	for _, feature := range slices.Sorted(maps.Keys(r.Features)) {
		if r.Features[feature] == Rejected {
			fmt.Fprintf(&b, "not checked: the feature %s, since the cluster refused it each time\n", feature)
		}
	}
	for _, program := range r.Programs {
		fmt.Fprintln(&b, "ran:", program)
	}
	for _, doubt := range r.Doubts {
		fmt.Fprintln(&b, "inconclusive:", doubt)
	}
	fmt.Fprintf(&b, "%s: %s in %s, %.0fs", r.Verdict, plural(len(r.Findings), "finding"), plural(r.Runs, "run"), r.Seconds)
	return b.String()
}

func (r *Report) writeEvidence(b *strings.Builder) {
	var never []string
	for _, situation := range coverage.Situations() {
		if n := r.Reached[situation]; n > 0 {
			fmt.Fprintf(b, "%7d  %s\n", n, situation)
		} else {
			never = append(never, situation)
		}
	}
	for _, situation := range never {
		fmt.Fprintf(b, "%7s  %s\n", "never", situation)
	}
	const shown = 5
	causes := slices.SortedFunc(maps.Keys(r.Inconclusive), func(a, b string) int {
		return cmp.Or(r.Inconclusive[b]-r.Inconclusive[a], cmp.Compare(a, b))
	})
	for _, cause := range causes[:min(len(causes), shown)] {
		fmt.Fprintf(b, "%7d  inconclusive, such as: %s\n", r.Inconclusive[cause], cause)
	}
	b.WriteString("\n")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

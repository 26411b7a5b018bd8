// Package search writes scenarios for an operator, looks for one that has a finding, and
// shrinks it. Package fuzz and "rollcheck fuzz" are its fronts, and package engine runs
// what it writes.
//
// A search reads its subject (subject.go), and surveys each release with the plainest
// scenario. It then takes turns between a tour, which has each feature judged by itself
// (tour.go), and random scenarios, some of them varied from those that did something new
// (corpus.go). Each is a trial (trial.go). A finding becomes a lead, which is shrunk and
// replayed (finding.go). All that is saved as it goes (record.go), and added up at the end
// (report.go). search.go is that loop; explorer.go serves go test -fuzz in its place.
//
// Its parts:
//
//   - draft is a scenario as data, which can be edited and written out as YAML.
//   - generate writes drafts from a CRD's schema and samples, and mutates them.
//   - coverage reads from a history what a run got to.
//   - shrink shortens a draft while its finding holds.
//   - workers runs trials in other processes.
package search

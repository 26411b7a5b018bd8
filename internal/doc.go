// Package internal has no code. Its folders are listed here from the top down, and
// docs/architecture.md follows one run through them.
//
//	search       looks for a scenario that has a finding, and shrinks it
//	report       writes what was found: text, JSON, HTML, JUnit, Markdown
//	engine       takes a scenario and releases to a verdict
//	run          performs a scenario: the scheduler, the clock, the faults
//	scenario     what a run is told to do: files, steps, upgrades, stored state
//	operator     builds and starts the operator under test
//	realcluster  a real cluster in the simulator's place
//	simcluster   the simulated cluster
//	judge        reads a history, and says what went wrong
//	history      the record of a run
//	base         objects, field paths, reading files
//
// layout_test.go holds the rules on who may import whom.
package internal

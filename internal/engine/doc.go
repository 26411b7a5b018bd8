// Package engine takes a scenario and an operator's releases to a verdict. The command
// line, package sim and the search all go through it.
//
// One run reads from top to bottom in run.go:
//
//  1. plan.go checks the options, has the releases built (release.go), and gives each an
//     image of its own (program.go).
//  2. perform.go has the runner perform the scenario, and the judge read its history. The
//     judge may ask for twins, which are fresh installs to compare with, and for parts of
//     the scenario to be performed again.
//  3. confirm.go repeats a run that has findings, to tell an operator that is wrong from
//     one that is slow, and to see whether the findings replay.
//  4. result.go is what comes out, and text.go how it reads.
//
// upgrade.go writes the scenarios of an upgrade, save.go the state that a release leaves,
// and configure.go turns rollcheck.yaml and the flags into releases.
package engine

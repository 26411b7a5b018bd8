// Package history is the record of a run: every step, write, delivery and fault, in order.
// The runner writes it through a Recorder, and nothing else passes from a run to its judge.
// facts.go lists what can be in it. A moment is an index into it.
//
// Beside it:
//
//   - timeline indexes a history by object, owner, edit and rest.
//   - redact keeps the values of Secrets out of texts and files.
//   - historytest builds histories by hand, for the judge's tests.
package history

// Package run has no code. Its packages perform a scenario, and leave a history.
//
//   - runner is where to start. It puts a cluster and an operator together, goes through
//     the steps, and decides at each moment what happens next. It also makes twins.
//   - clock is the time that a run is on: virtual, that shared with commands, or the wall's.
//   - bubble gives virtual time to code in this process, and turns a hang into an error.
//   - choice is the stream of decisions, from a seed or from a fuzzer's bytes. Zero always
//     means the ordinary thing.
//   - fault is the wire between the operator and the cluster. Requests and watch events wait
//     there for the scheduler, and can be delayed, dropped or failed as a network would.
//   - podnet answers the operator's calls to its pods, by the user's rules.
package run

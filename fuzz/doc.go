/*
Package fuzz writes scenarios for an operator, looks for one that breaks it, and
shrinks that to a short file which sim.Run and "rollcheck run" replay.

All that it needs is in [Options]: the operator's releases, as package sim has
them, and a sample of its custom resource. The CRD's schema says what can be
edited, and a first run shows what the operator watches and asks for, and so
which faults can strike it.

There are two ways in. [Target] is the body of a go test -fuzz target, steered by
code coverage. [Search] is what "rollcheck fuzz" calls: it is steered by the
operator's behaviour, needs no instrumented build, and can be split among machines
and put together again by [Merge]. [Schedules] varies only the timing and the
faults of a scenario that you wrote.

docs/fuzzing.md lists what is generated.
*/
package fuzz

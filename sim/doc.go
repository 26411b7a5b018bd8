/*
Package sim runs an unmodified Kubernetes operator in a simulated cluster, and
tells whether it restarts pods that nobody asked it to, misses a restart that was
asked for, or restarts them unsafely.

# Releases

A [Release] is one build of your operator: its install manifests, and a function
that wires a manager, which is your own SetupWithManager calls. The manager, its
informers, predicates and webhooks are the real ones. They talk the Kubernetes
wire protocol to a cluster in memory, on virtual time.

A Release can instead be a command, in any language. It then runs as a process of
its own, with its own libraries, on the wall clock.

# Scenarios

A [Scenario] is a YAML file of steps: install a release, apply an object, edit
it, hold a watch, switch to the next release. Read one with [Load]. The format is
in docs/scenarios.md.

An [Upgrade] writes the scenario that asks whether a new release, or the way back
from it, restarts pods. It starts from samples, or from a cluster's stored state.

# Runs

[Run] performs a scenario once. One stream of choices decides what happens next
at every turn: which event is delivered, which request answered, which fault
strikes. Seed 0 chooses nothing unusual, and any seed replays exactly. [Test] runs
a scenario under many seeds as a Go test, and package fuzz lets go test -fuzz make
the choices.

# Results

Nine checks judge the run, and need no knowledge of your operator: they learn
what an edit means by installing the inputs afresh, before and after it. A
[Declaration] adds what only you know, such as the rollout's budget. Each
[Finding] of a [Result] names the pods, the step, the write and the fields. A run
that tested nothing is [Inconclusive], never [Passed].

# Import it from a nested module

Importing sim raises your Kubernetes libraries to the versions that it uses, and
a library bump is the commonest cause of a spurious rollout. So keep the test in
a module of its own, as examples/kubebuilder does. For the same reason, two
releases in one test binary share their libraries, and cannot show such a bump:
make them commands.

# What a run takes over

Runs in one process take turns. The first one silences klog, replaces the error
and panic handlers of apimachinery's runtime package, and makes math/rand's global
source seedable. A panic in a goroutine that the operator itself starts ends the
test binary, as it would the operator.
*/
package sim

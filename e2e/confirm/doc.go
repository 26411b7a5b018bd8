// Package confirm runs scenarios in the simulator and on a real cluster, and
// compares the verdicts. Its suite has the build tag e2e; `make e2e` runs it on
// kind, and `make e2e-local` on a control plane of this machine.
package confirm

// Package operator has no code. Its packages make the operator under test run, unmodified,
// against whatever cluster they are given.
//
// A release that is Go code:
//
//   - inprocess starts its controller-runtime manager here, with queues that let the
//     scheduler start each reconcile.
//
// A release that is a command goes through the other five, in order:
//
//   - build turns a path, a Go package or a git ref into an executable.
//   - command gives it the arguments, environment, mounts and certificates that its own
//     Deployment would, and an API server to talk to.
//   - sandbox keeps it from the user's credentials and network, and ends it with rollcheck.
//   - gateway leads its connections to the cluster's pods.
//   - timeskip sets its clock, if it is a Go program, and sees when it is idle.
package operator

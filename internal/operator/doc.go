// Package operator has no code. Its packages make the operator under test run, unmodified,
// against whatever cluster they are given.
//
// A release that is Go code:
//
//   - inprocess starts its controller-runtime manager here, with queues that let the
//     scheduler start each reconcile.
//
// A release that is a command goes through these, in order:
//
//   - discover finds its main package, its manifests and its samples in its repository.
//   - build turns a path, a Go package or a git ref into an executable.
//   - command gives it the arguments, environment, mounts and certificates that its own
//     Deployment would, and an API server to talk to.
//   - sandbox keeps it from the user's credentials and network, and ends it with rollcheck.
//   - gateway leads its connections to the cluster's pods.
//   - timeskip sets its clock, if it is a Go program, and sees when it is idle.
//
// Only the rollcheck command links the rest, since their libraries are large:
//
//   - chart renders a Helm chart into install manifests.
//   - image pulls a container image and unpacks its files, in build's place.
//   - registry fetches from an OCI registry, with the user's credentials.
package operator

// Package simcluster has no code. Its packages are a Kubernetes cluster in memory. It knows
// nothing of scenarios or checks, and docs/modelled.md says how much of Kubernetes it has.
//
//   - cluster puts the rest together, and lists the controllers.
//   - apiserver speaks the wire protocol: storage, watches, CRDs, admission, server-side apply.
//   - kinds has each built-in kind's defaults and validation, and how they differ by version.
//   - actor is what a built-in controller is made of: a work queue that moves only when
//     the scheduler steps it.
//   - controllers has one package for each of kube-controller-manager's, and the scheduler.
//   - nodes are the kubelets. Their pods start, become ready and stop, but run nothing.
//   - serve offers a cluster on loopback, for a command or for kubectl.
package simcluster

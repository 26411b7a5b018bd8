// Package realcluster has no code. Its packages put a real cluster in the simulator's
// place, so that a finding can be confirmed, and the simulator checked.
//
//   - provision has the clusters that --cluster names: kind, a local control plane, or a
//     context of the user's.
//   - controlplane starts etcd, kube-apiserver and kube-controller-manager on this machine.
//   - live is a run's part of any of those. It is a proxy that gives the run namespaces of
//     its own, and records the same history as the simulator does.
//   - snapshot only reads one, for an upgrade to be tried on its objects in the simulator.
package realcluster

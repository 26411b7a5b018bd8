package kinds

import "time"

// Behaviour is what the controllers, scheduler and kubelet of one Kubernetes
// version do differently from those of another.
type Behaviour struct {
	// NullTimestamps: revisions encode an unset creationTimestamp as null.
	NullTimestamps bool
	// SemanticRevisions: a StatefulSet keeps its newest revision if that means
	// the same as its template, whatever the bytes.
	SemanticRevisions bool
	// ParallelAwaitsAvailable: a Parallel StatefulSet's update waits out minReadySeconds.
	ParallelAwaitsAvailable bool
	// EagerReplacement: a StatefulSet tries to replace a finished pod before it
	// is gone, and gets no further until it is.
	EagerReplacement bool
	// StatefulSetBudget: a StatefulSet rolls within maxUnavailable, which is 1 if it is unset.
	StatefulSetBudget bool
	// BrokenReplicasAreFree: replacing a pod that is down uses none of that budget.
	BrokenReplicasAreFree bool
	// OnDeleteCompletes: currentRevision advances under OnDelete too.
	OnDeleteCompletes bool
	// BrokenDaemonsCount: a DaemonSet's old pods that are down use up its maxUnavailable.
	BrokenDaemonsCount bool
	// ControlledClaims: a retention policy's owner references are controller references.
	ControlledClaims bool
	// TerminatingReplicas: Deployments and ReplicaSets count terminating pods.
	TerminatingReplicas bool
	// InterimJobConditions: a Job announces its outcome, and finishes only once
	// its pods have.
	InterimJobConditions bool
	// PodObservedGeneration: a pod's status says which generation it describes.
	PodObservedGeneration bool
	// EndpointsLabelled: Endpoints say that their controller manages them.
	EndpointsLabelled bool
	// NodeGracePeriod is how long a node may be silent and still be ready.
	NodeGracePeriod time.Duration
	// VolumeConflict is the scheduler's reason for a node that a volume cannot reach.
	VolumeConflict string
}

// behaviours lists each change with the first version that has it.
var behaviours = []struct {
	since  Version
	change func(*Behaviour)
}{
	{Version{oldestMinor, 0}, func(b *Behaviour) {
		b.NullTimestamps, b.EagerReplacement = true, true
		b.NodeGracePeriod = 40 * time.Second
		b.VolumeConflict = "node(s) had volume node affinity conflict"
	}},
	// Source: the rollout conformance specs, on either side.
	{Version{30, 0}, func(b *Behaviour) { b.EagerReplacement = false }},
	{Version{31, 0}, func(b *Behaviour) { b.BrokenDaemonsCount = true }},
	{Version{31, 0}, func(b *Behaviour) { b.InterimJobConditions = true }},
	{Version{31, 0}, func(b *Behaviour) { b.ControlledClaims = true }},
	{Version{33, 0}, func(b *Behaviour) { b.EndpointsLabelled = true }},
	{Version{34, 0}, func(b *Behaviour) { b.ParallelAwaitsAvailable = true }},
	// Source: the default of kube-controller-manager --node-monitor-grace-period.
	{Version{32, 0}, func(b *Behaviour) { b.NodeGracePeriod = 50 * time.Second }},
	// Source: the text in the kube-scheduler programs.
	{Version{33, 0}, func(b *Behaviour) { b.VolumeConflict = "node(s) didn't match PersistentVolume's node affinity" }},
	// The cause of kubernetes/kubernetes#134773, and its fix: the gate
	// StatefulSetSemanticRevisionComparison. Source: the version-change specs,
	// and for the first fixed patch, the cherry-pick kubernetes/kubernetes#135087.
	{Version{34, 0}, func(b *Behaviour) { b.NullTimestamps = false }},
	{Version{34, 2}, func(b *Behaviour) { b.SemanticRevisions = true }},
	// The gate MaxUnavailableStatefulSet. It went off again for kubernetes/kubernetes#137409
	// (#137904, and #137926 for 1.35), which #137666 then fixed.
	{Version{35, 0}, func(b *Behaviour) { b.StatefulSetBudget = true }},
	{Version{35, 4}, func(b *Behaviour) { b.StatefulSetBudget = false }},
	{Version{37, 0}, func(b *Behaviour) { b.StatefulSetBudget, b.BrokenReplicasAreFree = true, true }},
	// Source: kubernetes/kubernetes#136833.
	{Version{37, 0}, func(b *Behaviour) { b.OnDeleteCompletes = true }},
	// Source: the feature gates of these names.
	{Version{int(podObservedGenerationTracking), 0}, func(b *Behaviour) { b.PodObservedGeneration = true }},
	{Version{int(deploymentReplicaSetTerminatingReplicas), 0}, func(b *Behaviour) { b.TerminatingReplicas = true }},
}

// Behaviour tells how the version's built-in components behave.
func (v Version) Behaviour() Behaviour {
	var b Behaviour
	for _, row := range behaviours {
		if v.Minor > row.since.Minor || v.Minor == row.since.Minor && v.Patch >= row.since.Patch {
			row.change(&b)
		}
	}
	return b
}

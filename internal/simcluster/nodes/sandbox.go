package nodes

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor"
)

// stopDelay is how long containers take to obey SIGTERM.
func (o Options) stopDelay() time.Duration { return min(time.Second, o.StartDelay/2) }

// sandbox is what the container runtime knows of one pod.
type sandbox struct {
	uid        types.UID
	acceptedAt time.Time
	// mountedAt is zero while a volume is missing, or attached to another node.
	mountedAt time.Time
	stopAt    time.Time
	ip        string

	inits, mains []*container

	networked, initialized bool
	crash                  bool
	stopped, pastDeadline  bool
}

// pass is what one Sync knows as it advances a sandbox.
type pass struct {
	Options
	*actor.Alarm
	pod        *corev1.Pod
	config     config
	probesFail bool
	// attach tells whether the pod has got the volumes of its claims.
	attach func(*corev1.Pod) bool
}

// newSandbox takes over whatever the pod's status says is running, so that a
// pod loaded from another cluster does not restart.
func newSandbox(pod *corev1.Pod, now time.Time) *sandbox {
	s := &sandbox{uid: pod.UID, acceptedAt: now, ip: pod.Status.PodIP}
	if pod.Status.StartTime != nil {
		s.acceptedAt = pod.Status.StartTime.Time
	}
	if s.ip != "" {
		s.mountedAt, s.networked = s.acceptedAt, true
	}
	reason := "ContainerCreating"
	if len(pod.Spec.InitContainers) > 0 {
		reason = "PodInitializing"
	}
	for i := range pod.Spec.InitContainers {
		spec, role := &pod.Spec.InitContainers[i], initRole
		if ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			role = sidecarRole
		}
		s.inits = append(s.inits, newContainer(spec, role, pod.Status.InitContainerStatuses, reason))
	}
	for i := range pod.Spec.Containers {
		s.mains = append(s.mains, newContainer(&pod.Spec.Containers[i], mainRole, pod.Status.ContainerStatuses, reason))
	}
	s.initialized = len(s.inits) == 0 || slices.ContainsFunc(s.mains, (*container).hasRun)
	return s
}

func (s *sandbox) advance(p *pass) {
	if s.stopped {
		return
	}
	if grace := p.pod.DeletionGracePeriodSeconds; p.pod.DeletionTimestamp != nil {
		if s.stopAt.IsZero() {
			s.stopAt = p.Now().Add(min(p.stopDelay(), time.Duration(ptr.Deref(grace, 0))*time.Second))
		}
		if p.Reached(s.stopAt) {
			s.stop(p)
		}
		return
	}
	if limit := p.pod.Spec.ActiveDeadlineSeconds; limit != nil && p.Reached(s.acceptedAt.Add(time.Duration(*limit)*time.Second)) {
		s.pastDeadline = true
		s.stop(p)
		return
	}
	if s.mountedAt.IsZero() {
		if !p.config.volumesExist() || !p.attach(p.pod) {
			return
		}
		s.mountedAt = p.Now()
	}
	// Containers with probes run for a while before they are ready.
	readyAt := s.mountedAt.Add(p.StartDelay)
	startAt := readyAt
	if slices.ContainsFunc(p.pod.Spec.Containers, probed) {
		startAt = s.mountedAt.Add(p.StartDelay / 2)
	}
	s.networked = s.networked || p.Reached(startAt)
	if !s.networked {
		return
	}

	for i, c := range s.inits {
		if c.role == initRole && s.initialized {
			continue
		}
		c.advance(p, &p.pod.Spec.InitContainers[i], readyAt)
		if !s.initialized && !c.letsNextStart() {
			return
		}
	}
	s.initialized = true
	if first := s.mains[0]; s.crash && first.status.State.Running != nil {
		s.crash = false
		first.exit(p, 1)
	}
	for i, c := range s.mains {
		c.advance(p, &p.pod.Spec.Containers[i], readyAt)
	}
	if !slices.ContainsFunc(s.mains, func(c *container) bool { return !c.done() }) {
		s.stop(p)
	}
}

func (s *sandbox) stop(p *pass) {
	s.stopped = true
	for _, c := range slices.Concat(s.inits, s.mains) {
		c.stop(p)
	}
}

func (s *sandbox) phase() corev1.PodPhase {
	switch {
	case s.stopped && (s.pastDeadline || slices.ContainsFunc(s.mains, (*container).failed)):
		return corev1.PodFailed
	case s.stopped:
		return corev1.PodSucceeded
	case slices.ContainsFunc(s.mains, func(c *container) bool { return !c.hasRun() }):
		return corev1.PodPending
	}
	return corev1.PodRunning
}

// ownRestartRules tells whether a container overrides its pod's restart policy,
// other than as a sidecar does.
func ownRestartRules(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return c.RestartPolicy != nil }) ||
		slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool {
			return len(c.RestartPolicyRules) > 0 || c.RestartPolicy != nil && *c.RestartPolicy != corev1.ContainerRestartPolicyAlways
		})
}

func probed(c corev1.Container) bool { return c.ReadinessProbe != nil || c.StartupProbe != nil }

// stamp drops the fraction of a second that the wire format cannot carry.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

package nodes

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

type role int

const (
	mainRole role = iota
	initRole
	sidecarRole
)

const (
	exitKilled     = 137
	exitTerminated = 143
)

// container is one container of a pod, through all of its restarts.
type container struct {
	role   role
	status corev1.ContainerStatus
	// image is the one that it runs or last failed to pull, as the spec wrote it.
	image string
	// Each is zero unless that event is ahead.
	restartAt, backOffAt, completeAt time.Time
}

func newContainer(spec *corev1.Container, r role, reported []corev1.ContainerStatus, reason string) *container {
	c := &container{role: r, image: spec.Image}
	if i := slices.IndexFunc(reported, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name }); i >= 0 {
		c.status = *reported[i].DeepCopy()
		return c
	}
	c.status = corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, Started: new(false)}
	c.wait(reason, "")
	return c
}

// advance brings the container up to the present. It is ready no sooner than readyAt.
func (c *container) advance(p *pass, spec *corev1.Container, readyAt time.Time) {
	if c.status.State.Running != nil {
		switch {
		case c.image != spec.Image:
			// A changed definition restarts a container whatever the policy.
			c.exit(p, 0)
			c.restartAt = p.Now().Add(p.StartDelay)
		case !c.completeAt.IsZero() && p.Reached(c.completeAt):
			c.exit(p, 0)
		}
	}
	if c.status.State.Running == nil && !c.done() && p.Reached(c.restartAt) {
		c.start(p, spec)
	}
	if c.status.State.Running != nil {
		c.status.Ready = !p.probesFail && (!probed(*spec) || p.Reached(readyAt))
	}
}

func (c *container) start(p *pass, spec *corev1.Container) {
	if c.image != spec.Image {
		c.image, c.backOffAt = spec.Image, time.Time{}
	}
	c.status.Image = spec.Image
	if p.BadImage(spec.Image) {
		if c.backOffAt.IsZero() {
			c.backOffAt = p.Now().Add(p.StartDelay)
		}
		if p.Reached(c.backOffAt) {
			c.wait("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", spec.Image))
		} else {
			c.wait("ErrImagePull", fmt.Sprintf("failed to pull and unpack image %q: not found", spec.Image))
		}
		return
	}
	if problem := p.config.envProblem(spec); problem != "" {
		c.wait("CreateContainerConfigError", problem)
		return
	}

	if c.hasRun() {
		c.status.RestartCount++
	}
	c.enter(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stamp(p.Now())}})
	c.status.Started = new(true)
	c.status.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(spec.Image)))
	c.status.ContainerID = fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Append(nil, p.pod.UID, spec.Name, c.status.RestartCount)))
	c.restartAt = time.Time{}
	switch {
	case c.role == initRole:
		c.exit(p, 0)
		c.status.Ready = true
	case c.role == mainRole && !p.EndlessJobs && typed.Jobs.Names(metav1.GetControllerOfNoCopy(p.pod)):
		c.completeAt = p.Now().Add(2 * p.StartDelay)
		p.Reached(c.completeAt)
	}
}

// exit ends a running container, and plans its restart if the policy asks for one.
func (c *container) exit(p *pass, code int32) {
	reason := "Completed"
	if code != 0 {
		reason = "Error"
	}
	c.status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, ContainerID: c.status.ContainerID,
		StartedAt: c.status.State.Running.StartedAt, FinishedAt: stamp(p.Now()),
	}}
	c.status.Ready, c.status.Started, c.completeAt = false, new(false), time.Time{}

	policy := p.pod.Spec.RestartPolicy
	if c.role == sidecarRole || c.role == mainRole && policy == corev1.RestartPolicyAlways ||
		code != 0 && policy != corev1.RestartPolicyNever {
		c.restartAt = p.Now().Add(p.StartDelay)
	}
}

// stop ends the container for good. A server exits cleanly, but work that is
// cut short has failed.
func (c *container) stop(p *pass) {
	switch {
	case c.status.State.Waiting != nil:
		c.enter(corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			ExitCode: exitKilled, Reason: "ContainerStatusUnknown",
			Message: "The container could not be located when the pod was terminated",
		}})
	case c.status.State.Running != nil && c.completeAt.IsZero():
		c.exit(p, 0)
	case c.status.State.Running != nil:
		c.exit(p, exitTerminated)
	}
}

func (c *container) wait(reason, message string) {
	c.enter(corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

func (c *container) enter(state corev1.ContainerState) {
	if c.status.State.Terminated != nil {
		c.status.LastTerminationState = c.status.State
	}
	c.status.State = state
}

func (c *container) hasRun() bool {
	return c.status.State.Waiting == nil || c.status.LastTerminationState.Terminated != nil
}

func (c *container) done() bool { return c.status.State.Terminated != nil && c.restartAt.IsZero() }

func (c *container) failed() bool {
	return c.status.State.Terminated != nil && c.status.State.Terminated.ExitCode != 0
}

func (c *container) letsNextStart() bool {
	if c.role == sidecarRole {
		return c.status.State.Running != nil
	}
	return c.done() && !c.failed()
}

// BadImage tells whether an image cannot be pulled.
func (o Options) BadImage(image string) bool {
	registry, _, hasRegistry := strings.Cut(image, "/")
	host, _, _ := strings.Cut(registry, ":")
	return hasRegistry && strings.HasSuffix(host, ".invalid") || slices.Contains(o.BadImages, image)
}

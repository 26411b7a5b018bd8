// Package podnet is how an operator talks to its pods. No container runs, so the user's rules
// answer in their place. Every call goes into the history, answered or not.
//
// A call comes by one of two ways. A connection to a pod's or a Service's address is dialled
// through a Caller (caller.go), with names from dns.go. An exec, a port forward, a proxy or a
// log is a request to the API server (subresources.go).
package podnet

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"syscall"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/nodes"
)

// Rule is one of the user's, ready to answer.
type Rule struct {
	answer.Rule
	// StandIn is set if the rule has a command.
	StandIn
}

// StandIn is a command that answers for pods.
type StandIn struct {
	Program *command.Program `json:"-"`
	// Fingerprint changes with anything that may change its answers.
	Fingerprint string
}

// Network is the pods of one run.
type Network struct {
	Record *history.Recorder
	Rules  []Rule
	// DialStandIn connects to the running process of a rule's command.
	DialStandIn func(context.Context, *command.Program) (net.Conn, error)
	// Start makes ready a pod that a rule has held back.
	Start func(pod kube.Key)

	mu sync.Mutex
	// open has the connections that last until their pods stop.
	open map[net.Conn]*corev1.Pod
	// turn spreads the connections to a Service over its pods.
	turn int
}

// target is a port of a pod.
type target struct {
	pod  *corev1.Pod
	port int
}

func (t target) call(actor string, outcome history.CallOutcome) history.Call {
	return history.Call{Actor: actor, Pod: kube.KeyOf(t.pod), Port: t.port, Outcome: outcome}
}

func (n *Network) rulesFor(pod *corev1.Pod) []Rule {
	return slices.DeleteFunc(slices.Clone(n.Rules), func(r Rule) bool { return !r.Selects(pod) })
}

// connect returns a connection to whatever answers for a port.
func (n *Network) connect(ctx context.Context, actor string, t target) (net.Conn, error) {
	if !n.runs(t.pod) {
		n.Record.Record(t.call(actor, history.PodDown))
		return nil, syscall.ECONNREFUSED
	}
	if replies := n.repliesOn(t); len(replies) > 0 {
		return n.serveHTTP(actor, t, replies)
	}
	program := n.standInFor(t.pod)
	if program == nil {
		n.Record.Record(t.call(actor, history.Unanswered))
		return nil, syscall.ECONNREFUSED
	}
	n.Record.Record(t.call(actor, history.Answered))
	return n.greet(ctx, program, t.pod, greeting{Port: t.port})
}

// runs tells whether a pod has a container that runs, on a node that can be reached.
func (n *Network) runs(pod *corev1.Pod) bool {
	node, ok := n.Record.Get(typed.Nodes.Key("", pod.Spec.NodeName)).(*corev1.Node)
	if !ok || nodes.Readiness(node) != corev1.ConditionTrue {
		return false
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
}

// HangUpStopped closes the connections to pods that no longer run.
func (n *Network) HangUpStopped() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for conn, was := range n.open {
		pod, exists := n.Record.Get(kube.KeyOf(was)).(*corev1.Pod)
		if !exists || pod.UID != was.UID || !n.runs(pod) {
			_ = conn.Close()
			delete(n.open, conn)
		}
	}
}

func (n *Network) keep(conn net.Conn, pod *corev1.Pod) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.open == nil {
		n.open = map[net.Conn]*corev1.Pod{}
	}
	n.open[conn] = pod
}

// render fills in a template. A mistake in it must not pass for the pod's answer.
func (n *Network) render(text string, pod *corev1.Pod) string {
	rendered, err := answer.Render(text, pod)
	if err != nil {
		n.doubt("a reply under pods cannot be filled in; name fields as in {{.metadata.name}}: %v", err)
	}
	return rendered
}

func (n *Network) doubt(format string, args ...any) {
	n.Record.Record(history.Doubt{Text: fmt.Sprintf(format, args...)})
}

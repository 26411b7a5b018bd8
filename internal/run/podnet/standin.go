package podnet

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"syscall"

	corev1 "k8s.io/api/core/v1"

	"github.com/rollcheck/rollcheck/internal/operator/command"
)

// greetingVersion is that of the format. Fields may be added within one.
const greetingVersion = 1

// greeting is the line of JSON with which each connection to a stand-in begins.
type greeting struct {
	Version   int               `json:"version"`
	Namespace string            `json:"namespace"`
	Name      string            `json:"name"`
	Labels    map[string]string `json:"labels"`
	// Port is set for a connection, whose bytes follow.
	Port int `json:"port,omitempty"`
	// Exec is set for a command in Container. The stand-in replies with an execReply.
	Exec      []string `json:"exec,omitempty"`
	Container string   `json:"container,omitempty"`
}

// execReply is the outcome of a command in a container.
type execReply struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	Exit   int    `json:"exit"`
}

// standInFor returns nil if no command answers for a pod.
func (n *Network) standInFor(pod *corev1.Pod) *command.Program {
	for _, rule := range n.rulesFor(pod) {
		if rule.Program != nil {
			return rule.Program
		}
	}
	return nil
}

// greet connects to a stand-in, and tells it what the connection is for.
func (n *Network) greet(ctx context.Context, program *command.Program, pod *corev1.Pod, g greeting) (net.Conn, error) {
	conn, err := n.DialStandIn(ctx, program)
	if err != nil {
		if ctx.Err() == nil {
			n.doubt("the command that answers for pods does not: %v", err)
		}
		return nil, syscall.ECONNREFUSED
	}
	g.Version, g.Namespace, g.Name, g.Labels = greetingVersion, pod.Namespace, pod.Name, pod.Labels
	if err := json.NewEncoder(conn).Encode(g); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	n.keep(conn, pod)
	return conn, nil
}

// askStandIn has a stand-in carry out a command. It is false if that hangs up instead.
func (n *Network) askStandIn(ctx context.Context, program *command.Program, pod *corev1.Pod, g greeting) (reply execReply, answered bool) {
	conn, err := n.greet(ctx, program, pod, g)
	if err != nil {
		return reply, false
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	decoder := json.NewDecoder(conn)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&reply)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed) {
		n.doubt(`the command that answers for pods must reply to an exec as in {"stdout": "ok", "exit": 0}: %v`, err)
	}
	return reply, err == nil
}

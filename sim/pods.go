package sim

import (
	"context"
	"errors"
	"net"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
)

// PodRule says what the pods that match its Selector answer: by Exec and HTTP replies, with a
// Log, or through a Command that speaks any protocol. docs/pods.md describes each field.
type PodRule = answer.Rule

// ExecReply is the outcome of a command in a container.
type ExecReply = answer.Exec

// HTTPReply is the reply to a request.
type HTTPReply = answer.HTTP

// Dialer returns the function by which an operator in process reaches its pods: by a pod's or
// a Service's address, or by a name in the cluster's DNS. Call it in [Release.Setup], with the
// manager that is given there, and hand it to the operator's client:
//
//	client := &http.Client{Transport: &http.Transport{DialContext: sim.Dialer(mgr)}}
func Dialer(mgr manager.Manager) func(ctx context.Context, network, address string) (net.Conn, error) {
	if pods, ok := inprocess.PodsOf(mgr); ok {
		return pods.DialContext
	}
	return func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("sim.Dialer needs the very manager that rollcheck gave to Setup")
	}
}

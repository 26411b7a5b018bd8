package command

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/rollcheck/rollcheck/internal/operator/build"
)

// portVariable tells a stand-in on which port of 127.0.0.1 to listen.
const portVariable = "ROLLCHECK_PORT"

// NewStandIn returns a command that answers for pods. It is sandboxed as an operator is, and
// has an API server, but it is not under test. It must be called on the wall clock.
func NewStandIn(command build.Command) (*Program, error) {
	p, err := NewProgram(command, nil, noDeployment)
	if err != nil {
		return nil, err
	}
	p.standsIn = true
	return p, p.Certify(nil)
}

// choosePort finds one that is free, even in a sandbox that shares this machine's.
func (p *Process) choosePort() error {
	listener, err := p.box.Listen()
	if err != nil {
		return err
	}
	p.port = listener.Addr().(*net.TCPAddr).Port
	return listener.Close()
}

// DialStandIn connects to the process of a stand-in, and gives it time to begin listening.
func (p *Process) DialStandIn(ctx context.Context) (conn net.Conn, err error) {
	const pause, patience = 50 * time.Millisecond, 30 * time.Second
	err = wait.PollUntilContextTimeout(ctx, pause, patience, true, func(ctx context.Context) (bool, error) {
		if exit := p.Exit(); exit != nil || p.box == nil {
			return false, exit
		}
		var refusal error
		conn, refusal = p.dialPort(ctx, p.port)
		return refusal == nil, nil
	})
	if err != nil {
		return nil, errors.New(p.DiagnoseStandIn())
	}
	return conn, nil
}

// DiagnoseStandIn says why a stand-in takes no connection.
func (p *Process) DiagnoseStandIn() string {
	text := strings.Join(append([]string{p.Origin}, p.Args[1:]...), " ")
	if exit := p.Exit(); exit != nil {
		text += fmt.Sprintf(" has ended (%v), where it must run until it is stopped", exit)
	} else {
		text += " does not listen on 127.0.0.1:$" + portVariable
	}
	if tail := p.log.end(); len(tail) > 0 {
		text += "\n  its log ends:\n    " + strings.Join(tail, "\n    ")
	}
	return text
}

package command

import (
	"io"
	"net"
	"os"
	"time"

	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
)

// pulse is how often a process's files are refreshed and its state looked at.
const pulse = 50 * time.Millisecond

// OnWallClock is a process on real time. Nothing tells when it has finished its work, so
// it is watched for signs of any.
type OnWallClock struct {
	*Process
	// busyAt is guarded by the process's mutex.
	busyAt time.Time
}

// StartOnWallClock starts a process. If that fails, the process has exited and says why.
func StartOnWallClock(program *Program, in inprocess.Surroundings) *OnWallClock {
	p := &OnWallClock{Process: newProcess(program, in), busyAt: time.Now()}
	p.start(p)
	return p
}

func (*OnWallClock) output(log io.Writer) (io.Writer, error)       { return log, nil }
func (*OnWallClock) listener(l net.Listener) (net.Listener, error) { return l, nil }
func (*OnWallClock) connection(c net.Conn) (net.Conn, error)       { return c, nil }
func (*OnWallClock) frames(f *os.File) (io.ReadWriteCloser, error) { return f, nil }
func (*OnWallClock) defaults() environment                         { return nil }
func (p *OnWallClock) terminate()                                  { p.box.Terminate() }
func (*OnWallClock) kill()                                         {}

func (p *OnWallClock) run(command sandbox.Program) error {
	ended := make(chan error, 1)
	go func() { ended <- p.box.Run(command) }()
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for last, demand := time.Now(), time.Duration(0); ; {
		select {
		case err := <-ended:
			return err
		case <-ticker.C:
		}
		p.refreshVolumes()
		if !p.Running() {
			p.probe()
		}
		if elapsed := time.Since(last); elapsed >= 5*pulse {
			before := demand
			last, demand = time.Now(), p.box.Demand()
			if p.traffic.lively() || demand-before > elapsed/2 {
				p.locked(func() { p.busyAt = last })
			}
		}
	}
}

// BusyAt is when it was last seen computing, waiting for a processor or for an
// answer, or reading something for the first time.
func (p *OnWallClock) BusyAt() (at time.Time) {
	p.locked(func() { at = p.busyAt })
	return at
}

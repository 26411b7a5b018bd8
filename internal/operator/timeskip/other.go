//go:build !linux

package timeskip

import (
	"errors"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// Supports refuses every program on other systems, so none of this is reached.

type tracee struct{}

func trace(int) (*tracee, error)          { return nil, errors.ErrUnsupported }
func (*tracee) takeClock(time.Time) error { return errors.ErrUnsupported }
func (*tracee) set(time.Time) error       { return errors.ErrUnsupported }
func (*tracee) look() sight               { return sight{activity: ended} }
func (*tracee) hasChildren() bool         { return false }
func (*tracee) used() time.Duration       { return 0 }
func (*tracee) interrupt(int)             {}
func (*tracee) terminate()                {}
func (*tracee) close()                    {}
func poll([]unix.PollFd, time.Duration)   {}
func hasUnsent(int) bool                  { return false }
func accept(int) (int, net.Addr, error)   { return -1, nil, errors.ErrUnsupported }

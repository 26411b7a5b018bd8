//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
	"time"
)

// Other systems have only the portable sandbox, in which ending the program's
// process group is all that can be done about its descendants.

func namespacesWork() bool                      { return false }
func startPrivate(*exec.Cmd) (network, error)   { return nil, errors.ErrUnsupported }
func (keeper) confine(*exec.Cmd, Program) error { return errors.ErrUnsupported }
func (keeper) enter() (leave func())            { return func() {} }
func killOrphans()                              {}
func descendantsOf(int) []int                   { return nil }
func demandOf(int) time.Duration                { return 0 }
func childrenOf(int) []int                      { return nil }
func hold(int, func() error) error              { return errors.ErrUnsupported }
func lengthenNaps()                             {}

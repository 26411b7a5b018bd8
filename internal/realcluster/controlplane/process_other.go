//go:build !linux

package controlplane

import "syscall"

// Only Linux can tie a process to its parent; elsewhere, Stop must be called.
func dieWithParent() *syscall.SysProcAttr { return nil }

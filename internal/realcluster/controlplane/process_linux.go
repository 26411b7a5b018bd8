package controlplane

import "syscall"

// dieWithParent ends a program even when the test is killed or times out.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

package shim

import "syscall"

// dieWithParent has the kernel kill the child if the shim dies. That covers containers with no shell for the guard.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

package shim

import "syscall"

// dieWithParent covers containers that have no shell for the guard.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

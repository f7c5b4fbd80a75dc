//go:build unix && !linux

package shim

import "syscall"

// dieWithParent leaves the job to the guard.
func dieWithParent() *syscall.SysProcAttr { return nil }

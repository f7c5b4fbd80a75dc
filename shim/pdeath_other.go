//go:build unix && !linux

package shim

import "syscall"

// dieWithParent does nothing here. The guard kills the child if the shim dies.
func dieWithParent() *syscall.SysProcAttr { return nil }

package process

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// noTerminal is the terminal device of a process that has none.
const noTerminal = -1

// pidScope identifies this boot of this machine. The host name would change with the network.
func pidScope() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
}

func inspect(pid int) (info, bool) {
	kinfo, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 {
		return info{}, false
	}

	started := time.Unix(kinfo.Proc.P_starttime.Unix())
	group := int(kinfo.Eproc.Pgid)
	// An interactive shell leads a process group of its own, and puts each job in another.
	leadsOtherGroup := group == pid && group != unix.Getpgrp()
	return info{
		pid:        pid,
		parent:     int(kinfo.Eproc.Ppid),
		name:       unix.ByteSliceToString(kinfo.Proc.P_comm[:]),
		started:    started,
		startStamp: strconv.FormatInt(started.UnixMicro(), 10),
		standalone: kinfo.Eproc.Tdev != noTerminal && leadsOtherGroup,
	}, true
}

// initialEnvironment returns a process's arguments and then its variables, each ended by a zero byte.
func initialEnvironment(pid int) []byte {
	environment, _ := unix.SysctlRaw("kern.procargs2", pid)
	return environment
}

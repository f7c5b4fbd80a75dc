package process

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// machine is not the host name, which changes with the network.
func machine() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
}

func inspect(pid int) (info, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 {
		return info{}, false
	}
	const noTerminal = -1
	started := time.Unix(k.Proc.P_starttime.Unix())
	return info{
		pid:        pid,
		parent:     int(k.Eproc.Ppid),
		name:       unix.ByteSliceToString(k.Proc.P_comm[:]),
		started:    started,
		birth:      strconv.FormatInt(started.UnixMicro(), 10),
		standalone: k.Eproc.Tdev != noTerminal && int(k.Eproc.Pgid) == pid && int(k.Eproc.Pgid) != unix.Getpgrp(),
	}, true
}

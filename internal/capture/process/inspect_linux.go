package process

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// ticksPerSecond is USER_HZ, which is fixed on every architecture that Go supports.
const ticksPerSecond = 100

// machine tells apart machines, boots and containers, in each of which pids start again.
func machine() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(boot) + namespace
}

func inspect(pid int) (info, bool) {
	dir := "/proc/" + strconv.Itoa(pid)
	data, err := os.ReadFile(dir + "/stat")
	stat := string(data)
	nameStart, nameEnd := strings.Index(stat, "("), strings.LastIndex(stat, ")")
	fields := strings.Fields(stat[nameEnd+1:])
	var uptime unix.Timespec
	if err != nil || nameStart < 0 || len(fields) < 20 || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return info{}, false
	}
	p := info{pid: pid, name: stat[nameStart+1 : nameEnd], birth: fields[19]}
	p.parent, _ = strconv.Atoi(fields[1])
	ticks, _ := strconv.ParseInt(p.birth, 10, 64)
	boot := time.Now().Add(-time.Duration(uptime.Nano())).Truncate(time.Second)
	p.started = boot.Add(time.Duration(ticks) * (time.Second / ticksPerSecond))

	if input, err := os.Readlink(dir + "/fd/0"); err == nil {
		ours, _ := os.Readlink("/proc/self/fd/0")
		p.standalone = !strings.HasPrefix(input, "pipe:") && !strings.HasPrefix(input, "socket:")
		p.sharesInput = !p.standalone && input == ours
	}
	return p, true
}

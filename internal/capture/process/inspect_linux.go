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

// The places of fields in /proc/PID/stat, counted from the one after the name. See proc_pid_stat(5).
const (
	parentField    = 1
	startTimeField = 19
)

// pidScope tells apart machines, boots and containers, in each of which pids start again.
func pidScope() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return string(boot) + namespace
}

func inspect(pid int) (info, bool) {
	dir := "/proc/" + strconv.Itoa(pid)
	stat, err := os.ReadFile(dir + "/stat")
	if err != nil {
		return info{}, false
	}
	var uptime unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime); err != nil {
		return info{}, false
	}
	boot := time.Now().Add(-time.Duration(uptime.Nano())).Truncate(time.Second)

	p, ok := parseStat(string(stat), boot)
	if !ok {
		return info{}, false
	}
	p.pid = pid

	if input, err := os.Readlink(dir + "/fd/0"); err == nil {
		ourInput, _ := os.Readlink("/proc/self/fd/0")
		fromProgram := strings.HasPrefix(input, "pipe:") || strings.HasPrefix(input, "socket:")
		p.standalone = !fromProgram
		p.sharesInput = fromProgram && input == ourInput
	}
	return p, true
}

// parseStat reads a line such as "42 (npm exec) S 7 ...". The name may itself hold spaces and parentheses.
func parseStat(stat string, boot time.Time) (info, bool) {
	nameStart := strings.Index(stat, "(")
	nameEnd := strings.LastIndex(stat, ")")
	fields := strings.Fields(stat[nameEnd+1:])
	if nameStart < 0 || len(fields) <= startTimeField {
		return info{}, false
	}

	parent, _ := strconv.Atoi(fields[parentField])
	ticks, _ := strconv.ParseInt(fields[startTimeField], 10, 64)
	return info{
		parent:     parent,
		name:       stat[nameStart+1 : nameEnd],
		started:    boot.Add(time.Duration(ticks) * (time.Second / ticksPerSecond)),
		startStamp: fields[startTimeField],
	}, true
}

// initialEnvironment returns a process's variables, each ended by a zero byte.
func initialEnvironment(pid int) []byte {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return environment
}

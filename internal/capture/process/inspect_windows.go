package process

import (
	"os"
	"path/filepath"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// pidScope identifies this machine.
func pidScope() string {
	name, _ := os.Hostname()
	return name
}

func inspect(pid int) (info, bool) {
	const inheritHandle = false
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, inheritHandle, uint32(pid))
	if err != nil {
		return info{}, false
	}
	defer func() { _ = windows.CloseHandle(handle) }()

	var created, unused windows.Filetime
	if err := windows.GetProcessTimes(handle, &created, &unused, &unused, &unused); err != nil {
		return info{}, false
	}

	var basic windows.PROCESS_BASIC_INFORMATION
	size := uint32(unsafe.Sizeof(basic))
	err = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), size, nil)
	if err != nil {
		return info{}, false
	}

	var path [windows.MAX_LONG_PATH]uint16
	length := uint32(len(path))
	if err := windows.QueryFullProcessImageName(handle, 0, &path[0], &length); err != nil {
		return info{}, false
	}

	return info{
		pid:        pid,
		parent:     int(basic.InheritedFromUniqueProcessId),
		name:       filepath.Base(windows.UTF16ToString(path[:length])),
		started:    time.Unix(0, created.Nanoseconds()),
		startStamp: strconv.FormatInt(created.Nanoseconds(), 10),
	}, true
}

// initialEnvironment is not known: Windows has no documented way to read that of another process.
func initialEnvironment(int) []byte { return nil }

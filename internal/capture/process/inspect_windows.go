package process

import (
	"os"
	"path/filepath"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func machine() string {
	name, _ := os.Hostname()
	return name
}

func inspect(pid int) (info, bool) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return info{}, false
	}
	defer func() { _ = windows.CloseHandle(handle) }()

	var (
		created, unused windows.Filetime
		basic           windows.PROCESS_BASIC_INFORMATION
		path            [windows.MAX_LONG_PATH]uint16
		length          = uint32(len(path))
	)
	if windows.GetProcessTimes(handle, &created, &unused, &unused, &unused) != nil ||
		windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) != nil ||
		windows.QueryFullProcessImageName(handle, 0, &path[0], &length) != nil {
		return info{}, false
	}
	return info{
		pid:     pid,
		parent:  int(basic.InheritedFromUniqueProcessId),
		name:    filepath.Base(windows.UTF16ToString(path[:length])),
		started: time.Unix(0, created.Nanoseconds()),
		birth:   strconv.FormatInt(created.Nanoseconds(), 10),
	}, true
}

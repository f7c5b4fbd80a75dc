package hosts

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// insideVariable tells the test binary that it is the one that was started in the namespace.
	insideVariable = "E2E_IN_NAMESPACE"
	// statusNoLoopback is how that one exits if it may not set the namespace up, as under Ubuntu's AppArmor.
	statusNoLoopback = 77
)

// enterNamespace starts the test binary again in a new network namespace, and exits as that does.
// So it returns only inside the namespace, or with the reason why there is none.
func enterNamespace() (inside bool, err error) {
	if os.Getenv(insideVariable) != "" {
		if err := raiseLoopback(); err != nil {
			fmt.Fprintln(os.Stderr, "raising loopback:", err)
			os.Exit(statusNoLoopback)
		}
		return true, nil
	}

	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Env = append(os.Environ(), insideVariable+"=1")
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = newNetwork()
	if err := cmd.Start(); err != nil {
		return false, err
	}

	_ = cmd.Wait() // the status says it all
	if cmd.ProcessState.ExitCode() == statusNoLoopback {
		return false, errors.New("its loopback stays down")
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return false, nil
}

func newNetwork() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	if os.Geteuid() == 0 {
		return attributes
	}

	// Anyone else needs a user namespace for it, and keeps their own ids there.
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	return attributes
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)

	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

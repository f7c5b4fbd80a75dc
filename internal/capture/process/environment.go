package process

import "bytes"

// StartedWith reports whether a process was started with a variable at this value. It is false if that cannot be told.
func StartedWith(pid int, name, value string) bool {
	for entry := range bytes.SplitSeq(initialEnvironment(pid), []byte{0}) {
		if string(entry) == name+"="+value {
			return true
		}
	}
	return false
}

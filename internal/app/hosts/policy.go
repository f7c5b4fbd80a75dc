package hosts

// An organisation can limit the servers that a host starts, by lists that match a server's command. Wrapping changes
// that command. So it can get an allowed server blocked, and could slip a denied one past its list.
// Only lists in files can be seen here, and not those that a host fetches or gets from the system's device management.

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// SystemRoot goes in front of the paths of the machine's managed settings. Tests set it.
var SystemRoot string

// policy judges a server of a config, as if it had this command.
type policy func(c *Config, s *Server, command []string) verdict

// verdict names the file by which a server is blocked. It is zero for a server that may run.
type verdict struct {
	file string
	// isDenied says that the server is on a denylist, rather than missing from an allowlist.
	isDenied bool
}

// CheckPolicy returns an error if the host's lists keep it from starting a local server as it is now.
func (c *Config) CheckPolicy(s *Server) error {
	if blocked := c.judge(s, s.Command); blocked.file != "" {
		return fmt.Errorf("%s does not let %s start it", blocked.file, c.Host.Name)
	}
	return nil
}

// CheckPolicyOnWrap returns an error if the host's lists speak against [Config.Wrap] with these arguments.
func (c *Config) CheckPolicyOnWrap(s *Server, self, collector string) error {
	_, own := s.Shim()
	if before := c.judge(s, own); before.isDenied {
		return fmt.Errorf("%s denies it", before.file)
	}
	if after := c.judge(s, slices.Concat(s.shimWith(self, collector), own)); after.file != "" {
		return fmt.Errorf("the allowlist in %s lacks its wrapped command, so %s would block it", after.file, c.Host.Name)
	}
	return nil
}

func (c *Config) judge(s *Server, command []string) verdict {
	if c.Host.policy == nil || len(command) == 0 {
		return verdict{}
	}
	return c.Host.policy(c, s, command)
}

// systemFolder is the one of these that is for this system.
func systemFolder(linux, macOS, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(SystemRoot, macOS)
	case "windows":
		return filepath.Join(SystemRoot, windows)
	}
	return filepath.Join(SystemRoot, linux)
}

// readSettings parses a file of settings. It returns nil for one that is missing or broken.
func readSettings(path string) *node {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	root, _ := parseText(string(data), filepath.Ext(path) == ".toml")
	return root
}

package hosts

// This file spells the arguments by which a command picks a config or a server.

import "strings"

// Flags are those that lead wrap, unwrap and doctor to this config, and to no other host's.
func (c *Config) Flags() []string {
	if !c.isNamed {
		return []string{"--host", c.Host.ID}
	}
	flags := []string{"--host-config", c.Path}
	if hostOfFile(c.Path, All) != c.Host && c.Host != otherHost {
		flags = append(flags, "--host", c.Host.ID)
	}
	return flags
}

// NameArgs are the last arguments of a command that names this server.
func NameArgs(name string) []string {
	if strings.HasPrefix(name, "-") {
		return []string{"--", name}
	}
	return []string{name}
}

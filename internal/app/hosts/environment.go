package hosts

// This file works out the environment that a host gives a server, and so where the server's shim records.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/joho/godotenv"

	"github.com/mcpotel/mcpotel/internal/base/home"
)

// Variables returns those that an entry gives its server, beside the host's [Host.Environment].
// With an error, it returns all but those of the entry's file.
func (c *Config) Variables(s *Server) (map[string]string, error) {
	variables := map[string]string{}
	for _, name := range s.PassedOn {
		if value, isSet := os.LookupEnv(name); isSet {
			variables[name] = value
		}
	}

	fromFile, err := c.readEnvFile(s)
	maps.Copy(variables, fromFile)

	for name, value := range s.Env {
		variables[name], _ = c.Expand(value)
	}
	return variables, err
}

func (c *Config) readEnvFile(s *Server) (map[string]string, error) {
	path, unfilled := c.Expand(s.EnvFile)
	if path == "" || unfilled != "" {
		return nil, nil
	}
	path = home.ExpandTilde(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.projectFolder(), path)
	}

	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("its envFile %s cannot be read: %w", path, errors.Unwrap(err))
	}
	variables, err := godotenv.Unmarshal(strings.TrimPrefix(string(data), bom))
	if err != nil { // its message would quote the file's secrets
		return nil, fmt.Errorf("its envFile %s has a line that is not NAME=VALUE", path)
	}
	return variables, nil
}

// CheckHome returns an error if a server's shim would record in another home than this process reads.
func (c *Config) CheckHome(s *Server) error {
	ours, err := home.Dir()
	if err != nil {
		return err
	}
	its := c.shimHome(s)
	if s.Flag("--out") != "" || its == ours || isAnyOf(its, []string{ours}) {
		return nil
	}
	return fmt.Errorf("its shim records in %s, but this shell reads %s; set MCPOTEL_HOME to %s in the entry's env",
		its, ours, quote(ours))
}

// shimHome is [home.Dir] as a server's shim would find it.
func (c *Config) shimHome(s *Server) string {
	env := c.Host.Environment()
	variables, _ := c.Variables(s) // without the file, the other variables still say something
	maps.Copy(env, variables)

	if dir := home.ExpandTilde(env["MCPOTEL_HOME"]); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(c.WorkingDir(s), dir)
		}
		return filepath.Clean(dir)
	}

	// An entry may give its server another user's folder, and the default home lies within that.
	userHome := home.ExpandTilde("~")
	withinUserHome := strings.TrimPrefix(home.DefaultDir(), filepath.Clean(userHome))
	return filepath.Join(cmp.Or(env[userHomeVariable()], userHome), withinUserHome)
}

func userHomeVariable() string {
	if runtime.GOOS == "windows" {
		return "USERPROFILE"
	}
	return "HOME"
}

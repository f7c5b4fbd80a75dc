package record

// This file finds the servers that a command may use.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/base/home"
)

// origin is how a config came to count.
type origin int

const (
	// usualFile is one that `wrap` finds by itself.
	usualFile origin = iota
	// namedFile is one that was read by its path.
	namedFile
	// inParent is a project config of a folder that `wrap` does not reach.
	inParent
	// inOtherProject is a usual one of the folder that the host changes to.
	inOtherProject
	// inline is text on the command line, or in a variable.
	inline
)

// server is an entry of a config.
type server struct {
	*hosts.Server
	config *hosts.Config
	origin origin
	// address is a remote server's URL, with its placeholders filled in.
	address hosts.Address
}

// precedence orders the entries that share a name. The host uses the first of the lowest.
func (s server) precedence() int {
	const given, localToProject, ofProject, ofUser = 0, 1, 2, 3
	switch {
	case s.origin == inline || s.origin == namedFile:
		return given
	case s.Project != "":
		return localToProject
	case s.config.IsUsers():
		return ofUser
	default:
		return ofProject
	}
}

// serverList collects the servers of configs. A config that cannot be read earns a warning, since the host may cope.
type serverList struct {
	servers []server
	// files are the absolute paths of the configs so far.
	files []string
	warn  func(error)
}

// findServers returns the servers for a host that works in this folder, those on its command line first.
func (p *program) findServers(args arguments, warn func(error)) []server {
	h := hosts.Find(p.host.Title)
	list := &serverList{warn: warn}

	given := args.values(p.configFlag)
	if p.takesSeveral {
		given = args.lists(p.configFlag)
	}
	for _, value := range given {
		list.addGiven(h, p.configFlag, value)
	}
	list.addGiven(h, p.configVariable, os.Getenv(p.configVariable))
	disabled := list.addOverrides(h, args.values(p.overrideFlags...))
	for _, profile := range args.values(p.profileFlags...) {
		list.addIfThere(h, filepath.Join(h.UserFolder(), profile+".config.toml"))
	}

	if !args.has(p.strictFlag) {
		list.addUsual([]*hosts.Host{h})
		if p.readsParents {
			list.addOfParents(h)
		}
	}
	return slices.DeleteFunc(list.servers, func(s server) bool {
		return slices.Contains(disabled, s.Name) || p.leavesOut(s, args)
	})
}

// leavesOut reports whether the host's flags keep it from using a server.
func (p *program) leavesOut(s server, args arguments) bool {
	allowed := strings.FieldsFunc(strings.Join(args.lists(p.allowFlag), ","), func(r rune) bool { return r == ',' })
	isAllowed := len(allowed) == 0 || slices.Contains(allowed, s.Name)
	isDisabled := slices.Contains(args.values(p.disableFlag), s.Name)
	isSkipped := args.has(p.noUserFlag) && s.config.IsUsers()
	return !isAllowed || isDisabled || isSkipped
}

// findAnyServers is for a command that is no known host, such as a script, which may start any of them.
// It also takes the arguments that look like an MCP config, for an agent that reads its own.
func findAnyServers(args arguments, warn func(error)) []server {
	list := &serverList{warn: func(error) {}} // these are guesses
	for i, word := range args {
		flag, file, isJoined := strings.Cut(word, "=")
		if !isJoined {
			flag = args[max(0, i-1)]
			file = word
		}
		if looksLikeConfig(flag, file) {
			list.addIfThere(nil, file)
		}
	}

	list.warn = warn
	list.addUsual(hosts.All)
	return list.servers
}

// looksLikeConfig keeps a large data file from being parsed only because it is JSON.
func looksLikeConfig(flag, file string) bool {
	hasSyntax := slices.Contains([]string{".json", ".jsonc", ".toml"}, strings.ToLower(filepath.Ext(file)))
	names := strings.ToLower(flag + " " + filepath.Base(file))
	isNamed := func(word string) bool { return strings.Contains(names, word) }
	return hasSyntax && slices.ContainsFunc([]string{"mcp", "config", "server"}, isNamed)
}

func (l *serverList) addUsual(among []*hosts.Host) {
	configs, errs := hosts.FindConfigs(among, "")
	l.addFiles(configs, errs, usualFile)
}

// addOfParents adds the project configs in all folders above this one.
func (l *serverList) addOfParents(h *hosts.Host) {
	dir, _ := os.Getwd() // without one, there is no folder above
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		for _, file := range h.ProjectFiles(dir) {
			l.addAs(inParent, h, file)
		}
	}
}

// addGiven adds a config that the host is given as JSON, or as a path, which may follow an @.
func (l *serverList) addGiven(h *hosts.Host, source, value string) {
	if !strings.HasPrefix(strings.TrimSpace(value), "{") {
		file, _ := filepath.Abs(home.ExpandTilde(strings.TrimPrefix(value, "@")))
		l.addIfThere(h, file)
		return
	}

	config, err := h.ParseJSON(source, value)
	if err != nil {
		l.warnUnread(err)
		return
	}
	l.add(config, inline)
}

// addIfThere adds a file of the host h, or of any if that is nil. It leaves a pipe unread, which the host needs whole.
func (l *serverList) addIfThere(h *hosts.Host, file string) { l.addAs(namedFile, h, file) }

func (l *serverList) addAs(from origin, h *hosts.Host, file string) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return
	}

	among := hosts.All
	if h != nil {
		among = []*hosts.Host{h}
	}
	configs, errs := hosts.FindConfigs(among, file)
	l.addFiles(configs, errs, from)
}

func (l *serverList) addFiles(configs []*hosts.Config, errs []error, from origin) {
	for _, err := range errs {
		l.warnUnread(err)
	}
	for _, config := range configs {
		path, _ := filepath.Abs(config.Path)
		if !slices.Contains(l.files, path) {
			l.files = append(l.files, path)
			l.add(config, from)
		}
	}
}

func (l *serverList) add(config *hosts.Config, from origin) {
	for _, s := range config.ServersInUse() {
		l.servers = append(l.servers, server{Server: s, config: config, origin: from, address: config.Address(s)})
	}
}

func (l *serverList) warnUnread(err error) {
	l.warn(fmt.Errorf("%w; its remote servers are not recorded", err))
}

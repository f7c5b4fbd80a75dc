package cli

// A remote server has no command to wrap, so wrap tells the user how to record it. The proxy's command must run
// as it is printed, and yet show no secret. So the shell fills in the URL's variables, and reads a URL
// with a secret from a private file:
//
//	mcpotel proxy --label a --target "https://${REGION:?}.a.test/mcp" --listen 25012
//	mcpotel proxy --label b --target "$(cat /home/you/.local/state/mcpotel/targets/5d41402a)" --listen 27345
//
// The port follows from the entry's place, so that the address in the host's config stays right.

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/app/record"
	"github.com/mcpotel/mcpotel/internal/base/atomicfile"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/secret"
)

// The ports of proxies lie below those that systems hand out by themselves.
const (
	firstProxyPort = 24000
	proxyPorts     = 4000
	// maxPortTries is how many ports are tried for one server, from its own on.
	maxPortTries = 16
)

// specialInQuotes are the characters that do not stand for themselves within double quotes.
const specialInQuotes = "\"$`\\!}"

// remoteAdvice says how to record remote servers.
type remoteAdvice struct {
	dryRun bool
	// usedPorts are those in the advice so far.
	usedPorts []int
}

// remoteServer is one of them, in its config.
type remoteServer struct {
	*hosts.Server
	config *hosts.Config
}

// key is the same for an entry on each run, whatever its URL.
func (s remoteServer) key() string {
	path, _ := filepath.Abs(s.config.Path)
	return ids.Short(path, s.Project, s.Name)
}

func (s remoteServer) ownPort() int {
	return firstProxyPort + int(crc32.ChecksumIEEE([]byte(s.key()))%proxyPorts)
}

// pointsAtProxy reports whether the user has followed the advice already.
func (s remoteServer) pointsAtProxy() bool {
	address, err := url.Parse(s.URL)
	if err != nil || address.Hostname() != "127.0.0.1" {
		return false
	}
	port, _ := strconv.Atoi(address.Port())
	return port >= s.ownPort() && port < s.ownPort()+maxPortTries
}

func (a *remoteAdvice) lines(s remoteServer) []string {
	isRemote := "  " + entryName(s.Server) + " is remote"
	if err := s.config.CheckEntry(s.Server); err != nil {
		return []string{fmt.Sprintf("%s, but %v", isRemote, err)}
	}
	if s.pointsAtProxy() {
		return []string{isRemote + ", and has its proxy's address already"}
	}

	lines := []string{isRemote + "."}
	if program := record.ProgramFor(s.config); program != "" {
		lines = append(lines, "    To record it with no edit, start "+s.config.Host.Name+" like this:",
			"      "+ownCommand("record", "--", program))
	}

	target, err := a.spellTarget(s)
	if err != nil {
		return append(lines, fmt.Sprintf("    There is no proxy command for it: %v.", err))
	}
	proxy := ownCommand(append([]string{"proxy"}, hosts.LabelFlag(s.Name)...)...)
	lines = append(lines,
		"    To record it through a proxy, run this, and give the host the address that it prints:",
		fmt.Sprintf("      %s --target %s --listen %d", proxy, target, a.freePort(s)))

	if isPlain := strings.HasPrefix(strings.ToLower(s.config.Address(s.Server).URL), "http://"); isPlain {
		return lines // --https-proxy refuses it
	}
	return append(lines, "    If it needs a login, add --https-proxy instead of changing the address.")
}

// freePort is the server's own port, or the next that neither another server nor another program has.
func (a *remoteAdvice) freePort(s remoteServer) int {
	for port := s.ownPort(); port < s.ownPort()+maxPortTries; port++ {
		if !slices.Contains(a.usedPorts, port) && canListen(port) {
			a.usedPorts = append(a.usedPorts, port)
			return port
		}
	}
	return 0 // the system then picks one
}

func canListen(port int) bool {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	return err == nil && listener.Close() == nil
}

// spellTarget returns the word from which a shell makes the server's URL.
func (a *remoteAdvice) spellTarget(s remoteServer) (string, error) {
	expanded, unfilled := s.config.Expand(s.URL)
	scheme, _, hasScheme := strings.Cut(strings.ToLower(expanded), "://")
	pieces := s.config.Pieces(s.URL)
	hasVariables := slices.ContainsFunc(pieces, func(p hosts.Piece) bool { return p.Variable != "" })
	isSecret := holdsSecret(pieces)

	switch {
	case unfilled != "":
		return "", fmt.Errorf("only the host can fill in %s", unfilled)
	case (hasScheme || !hasVariables) && scheme != "http" && scheme != "https":
		return "", errors.New("its URL does not start with http:// or https://")
	case !hasVariables && !isSecret:
		return shellWord(expanded), nil
	}

	var word strings.Builder
	for i, piece := range pieces {
		spelled := piece.Text
		if spelled != "" && (isSecret || strings.ContainsAny(spelled, specialInQuotes)) {
			file, err := a.keep(fmt.Sprint(s.key(), "-", i), piece.Text)
			if err != nil {
				return "", err
			}
			spelled = shellFileContent(file)
		}
		if piece.Variable != "" {
			spelled = shellVariable(piece.Variable, spelled)
		}
		word.WriteString(spelled)
	}
	return `"` + word.String() + `"`, nil
}

// holdsSecret reports whether what a URL has apart from its variables may be a secret.
func holdsSecret(pieces []hosts.Piece) bool {
	written := ""
	for _, piece := range pieces {
		written += piece.Text
	}
	if !strings.Contains(written, "://") { // the origin is in a variable
		written = "https://host" + written
	}
	return strings.ReplaceAll(secret.Address(written), secret.Mask, "") != written
}

// keep writes a part of a URL to a private file in the home, and returns its path.
func (a *remoteAdvice) keep(name, part string) (string, error) {
	if a.dryRun {
		return "", errors.New("its URL is not for a terminal, and a dry run does not put it in a file")
	}
	dir, err := home.Dir()
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "targets", name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	return file, atomicfile.Write(file, func(w io.Writer) error {
		_, err := io.WriteString(w, part)
		return err
	})
}

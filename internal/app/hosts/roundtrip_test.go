package hosts

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// shapes are configs with holes for white space, by file name.
// A _ that follows no letter is space that may break the line, and a ~ is space that may not.
var shapes = map[string][]string{
	"config.json": {
		`{_"mcpServers"_:_{_"a"_:_{_"command"_:_"np\u0078"_,_"args"_:_[_"-y"_,_"é \"b\""_,_]_}_,_"b"_:{"args":[_],_"command":"b"_}_}_}`,
		`{"servers":{"a":{_"command"_:_"a"_},"b":{_"type":"stdio",_"command":"C:\\b.exe"_,_"env":{}}}}`,
		`{"mcp":{"a":{"command":_[_"a"_]},"b":{"command":[_"b",_"--"_]}}}`,
		`{"context_servers":{"a":{"command":{_"path":"a"_}},"b":{"command":{"path":"b",_"args":[_"x"]}}}}`,
		`{_"a":{_"command":"a"_},_"b":{"type":"stdio",_"command":"b",_"args":[_"x"_]}_}`,
	},
	"config.toml": {
		"model = 'x'\n[mcp_servers.a]\n~command~=~'a'~# why\n[mcp_servers.\"b c\"]\nargs~=~[_'x',_\"\"\"y\"\"\",_]\ncommand = \"b\"",
		"mcp_servers.a.command = 'a'\nmcp_servers.b = {~command = 'b'~}\nmcp_servers.c = { args = [~], command = 'c' }\n",
		"[mcp_servers.a]\ncommand = 'a'\nargs = [_]\n[mcp_servers.a.env]\nK = 'v'\n[[other]]\nx = 1\n[mcp_servers]\nb.command = 'b'",
	},
}

// comments may fill a hole too, by file name.
var comments = map[string][]string{
	"config.json": {" /* \"x\", */ ", " // ]\n"},
	"config.toml": {" # ]\n", "\n\n"},
}

// load reads text as a config with this file name.
func load(t testing.TB, name, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), name)
	testkit.Write(t, path, text)
	return loadConfig(hostOfFile(path, All), path, true)
}

// layOut fills the holes of a shape at random, and picks its line breaks and whether it has a byte order mark.
func layOut(random *rand.Rand, shape string, comments []string) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }

	text := pick("", bom)
	for i, r := range shape {
		inName := i > 0 && shape[i-1] >= 'a' && shape[i-1] <= 'z'
		switch {
		case r == '_' && !inName:
			text += pick("", " ", "\n", "\n\t", "\n    ", comments[0], comments[1])
		case r == '~':
			text += pick("", " ", "\t")
		default:
			text += string(r)
		}
	}
	return strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
}

// wrapAndUnwrap wraps each server that can be, wraps it again in two ways, and then unwraps them, last first.
func wrapAndUnwrap(t *testing.T, c *Config) {
	const awkwardPath = `/a "b"\mcpotel`

	var wrapped []int
	for i, s := range c.Servers {
		if s.URL != "" || s.Wrapped() {
			continue
		}
		if err := c.Wrap(i, awkwardPath, ""); err != nil {
			continue
		}
		wrapped = append(wrapped, i)
		shim := slices.Concat([]string{awkwardPath, "proxy"}, LabelFlag(s.Name), []string{"--"})
		require.Equal(t, slices.Concat(shim, s.Command), c.Servers[i].Command)

		once := c.text
		require.NoError(t, c.Wrap(i, awkwardPath, ""))
		require.Equal(t, once, c.text)
		require.NoError(t, c.Wrap(i, "/new/mcpotel", "http://127.0.0.1:4319"))
	}

	for _, i := range slices.Backward(wrapped) {
		require.NoError(t, c.Unwrap(i))
	}
}

func requireRoundTrip(t *testing.T, name, text string) {
	c, err := load(t, name, text)
	require.NoError(t, err, text)
	require.GreaterOrEqual(t, len(c.Servers), 2, text)
	require.Empty(t, c.Faults(), text)

	for i := range c.Servers {
		require.NoError(t, c.Wrap(i, "/mcpotel", ""), text)
	}
	hadCRLF := strings.Contains(text, "\r\n")
	hasOnlyCRLF := strings.Contains(text, "\n") && strings.Count(c.text, "\r\n") == strings.Count(c.text, "\n")
	require.Equal(t, hadCRLF, hasOnlyCRLF, c.text)

	for i := range c.Servers {
		require.NoError(t, c.Unwrap(i))
	}
	wrapAndUnwrap(t, c)
	require.Equal(t, text, c.text)
}

func TestUnwrapRestoresEveryByte(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	for name := range shapes {
		for range 40 {
			for _, shape := range shapes[name] {
				requireRoundTrip(t, name, layOut(random, shape, comments[name]))
			}
		}
	}
}

func FuzzWrap(f *testing.F) {
	// The first two keep the underscores of mcp_servers and context_servers.
	withoutHoles := strings.NewReplacer("p_s", "p_s", "t_s", "t_s", "_", "", "~", "")
	for name := range shapes {
		for _, shape := range shapes[name] {
			f.Add(name == "config.toml", withoutHoles.Replace(shape))
		}
	}

	f.Fuzz(func(t *testing.T, isTOML bool, text string) {
		c := &Config{Host: otherHost, isTOML: isTOML, isNamed: true}
		if err := c.parse(text); err != nil {
			return
		}
		c.Faults() // it must not panic
		wrapAndUnwrap(t, c)
		require.Equal(t, text, c.text)
	})
}

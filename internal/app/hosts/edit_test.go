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

// In each shape, _ is space that may break the line, and ~ space that may not.
var shapes = map[string][]string{
	"config.json": {
		`{_"mcpServers"_:_{_"a"_:_{_"command"_:_"np\u0078"_,_"args"_:_[_"-y"_,_"é \"b\""_,_]_}_,_"b"_:{"args":[_],_"command":"b"_}_}_}`,
		`{"servers":{"a":{_"command"_:_"a"_},"b":{_"type":"stdio",_"command":"C:\\b.exe"_,_"env":{}}}}`,
		`{"mcp":{"a":{"command":_[_"a"_]},"b":{"command":[_"b",_"--"_]}}}`,
		`{"context_servers":{"a":{"command":{_"path":"a"_}},"b":{"command":{"path":"b",_"args":[_"x"]}}}}`,
	},
	"config.toml": {
		"model = 'x'\n[mcp_servers.a]\n~command~=~'a'~# why\n[mcp_servers.\"b c\"]\nargs~=~[_'x',_\"\"\"y\"\"\",_]\ncommand = \"b\"",
		"mcp_servers.a.command = 'a'\nmcp_servers.b = {~command = 'b'~}\nmcp_servers.c = { args = [~], command = 'c' }\n",
		"[mcp_servers.a]\ncommand = 'a'\nargs = [_]\n[mcp_servers.a.env]\nK = 'v'\n[[other]]\nx = 1\n[mcp_servers]\nb.command = 'b'",
	},
}

func load(t testing.TB, name, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), name)
	testkit.Write(t, path, text)
	return LoadConfig(Of(path), path)
}

func requireRoundTrip(t *testing.T, c *Config) {
	for i, s := range c.Servers {
		if shim, _ := s.Shim(); s.URL == "" && len(shim) == 0 && c.Wrap(i, `/a "b"\mcpotel`, "") == nil {
			require.Equal(t, slices.Concat([]string{`/a "b"\mcpotel`, "proxy", "--label", s.Name, "--"}, s.Command), c.Servers[i].Command)
			wrapped := c.text
			require.NoError(t, c.Wrap(i, `/a "b"\mcpotel`, ""))
			require.Equal(t, wrapped, c.text)
			require.NoError(t, c.Wrap(i, "/new/mcpotel", "http://127.0.0.1:4319"))
			defer func() { require.NoError(t, c.Unwrap(i)) }()
		}
	}
}

func TestUnwrapRestoresEveryByte(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for name, all := range shapes {
		comments := map[string][]string{"config.json": {" /* \"x\", */ ", " // ]\n"}, "config.toml": {" # ]\n", "\n\n"}}[name]
		for range 40 {
			for _, shape := range all {
				text := pick("", bom)
				for i, r := range shape {
					switch isName := i > 0 && shape[i-1] >= 'a' && shape[i-1] <= 'z'; {
					case r == '_' && !isName:
						text += pick("", " ", "\n", "\n\t", "\n    ", comments[0], comments[1])
					case r == '~':
						text += pick("", " ", "\t")
					default:
						text += string(r)
					}
				}
				text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
				c, err := load(t, name, text)
				require.NoError(t, err, text)
				require.GreaterOrEqual(t, len(c.Servers), 2, text)
				for i := range c.Servers {
					require.NoError(t, c.Wrap(i, "/mcpotel", ""), text)
				}
				require.Equal(t, strings.Contains(text, "\r\n"), strings.Contains(text, "\n") && strings.Count(c.text, "\r\n") == strings.Count(c.text, "\n"), c.text)
				for i := range c.Servers {
					require.NoError(t, c.Unwrap(i))
				}
				requireRoundTrip(t, c)
				require.Equal(t, text, c.text)
			}
		}
	}
}

func FuzzWrap(f *testing.F) {
	for name, all := range shapes {
		for _, shape := range all {
			f.Add(name == "config.toml", strings.NewReplacer("p_s", "p_s", "t_s", "t_s", "_", "", "~", "").Replace(shape))
		}
	}
	f.Fuzz(func(t *testing.T, isTOML bool, text string) {
		c := &Config{Host: Of("any"), isTOML: isTOML}
		if c.parse(text) == nil {
			requireRoundTrip(t, c)
			require.Equal(t, text, c.text)
		}
	})
}

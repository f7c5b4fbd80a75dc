package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
)

// loadEntry reads a config whose one server, a, has this entry.
func loadEntry(t *testing.T, entry string) *Config {
	c, err := load(t, "config.json", withEntry(entry))
	require.NoError(t, err)
	return c
}

func withEntry(entry string) string { return `{"mcpServers": {"a": ` + entry + `}}` }

func TestReadServer(t *testing.T) {
	type facts struct {
		command, env, cwd, url string
		disabled               bool
	}
	for entry, want := range map[string]facts{
		`{"command": "npx", "args": ["-y"], "env": {"K": "v"}, "cwd": "/w"}`: {command: "npx -y", env: "v", cwd: "/w"},
		`{"command": ["npx", "-y"], "environment": {"K": 1}}`:                {command: "npx -y", env: "1"},
		`{"command": {"path": "npx", "args": ["-y"], "env": {"K": "v"}}}`:    {command: "npx -y", env: "v"},
		`{"command": "first", "command": "last"}`:                            {command: "last"},
		`{"command": "npx", "disabled": true}`:                               {command: "npx", disabled: true},
		`{"url": "https://a.test", "enabled": false}`:                        {url: "https://a.test", disabled: true},
		`{"httpUrl": "https://a.test"}`:                                      {url: "https://a.test"},
	} {
		s := loadEntry(t, entry).Servers[0]
		got := facts{command: strings.Join(s.Command, " "), env: s.Env["K"], cwd: s.Cwd, url: s.URL, disabled: s.Disabled}
		require.Equal(t, want, got, entry)
	}
	require.Empty(t, loadEntry(t, `{"settings": {}}`).Servers)
}

func TestAServerKnowsItsProjectAndLine(t *testing.T) {
	c, err := load(t, ".claude.json", `{"projects": {"/app": {"mcpServers": {
		"a": {"command": "overridden"},
		"a": {"command": "a"}}}}}`)
	require.NoError(t, err)
	require.Len(t, c.Servers, 1)
	require.Equal(t, "/app", c.Servers[0].Project)
	require.Equal(t, c.Path+":3", c.Place(c.Servers[0]))
}

func TestErrorsNameTheLineAndQuoteNoValue(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"bare.json":  {text: "{\n\"key\": hunter2}", want: "bare.json:2: a value is not valid JSON"},
		"utf16.json": {text: "{\x00}\x00", want: "utf16.json:1: this is not UTF-8"},
		"twice.toml": {text: "a = 'hunter2'\na = 2", want: "twice.toml:2: "},
	} {
		_, err := load(t, name, test.text)
		require.ErrorContains(t, err, test.want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestABlankFileHasNoServers(t *testing.T) {
	c, err := load(t, "config.json", bom+" \n")
	require.NoError(t, err)
	require.Empty(t, c.Servers)
	require.True(t, c.HasBOM())
}

func TestShim(t *testing.T) {
	for command, wantOwn := range map[string]string{
		`mcpotel proxy -- db`:             "db",
		`C:\bin\MCPOTEL.exe proxy -- db`:  "db",
		`renamed proxy --label a -- db`:   "db",
		`mcpotel proxy -- db -- -x`:       "db -- -x",
		`kubectl proxy --label b -- db`:   "",
		`/mcpotel/kubectl proxy -- db`:    "",
		`mcpotel mock -- db`:              "",
		`mcpotel proxy --`:                "",
		`mcpotel proxy --target http://a`: "",
	} {
		s := Server{Name: "a", Command: strings.Fields(command)}
		require.Equal(t, wantOwn != "", s.Wrapped(), command)
		if _, own := s.Shim(); s.Wrapped() {
			require.Equal(t, wantOwn, strings.Join(own, " "))
		}
	}
}

func TestFlag(t *testing.T) {
	s := Server{Command: strings.Fields("mcpotel proxy --label a --out=o.jsonl --run -- db --collector x")}
	for name, want := range map[string]string{"--label": "a", "--out": "o.jsonl", "--run": "", "--collector": ""} {
		require.Equal(t, want, s.Flag(name), name)
	}
}

func TestWrap(t *testing.T) {
	for name, test := range map[string]struct{ before, collector, after string }{
		"with args": {
			before: `{"command": "np\u0078", "args": ["-y"]}`,
			after:  `{"command": "/m", "args": ["proxy", "--label", "a", "--", "np\u0078", "-y"]}`,
		},
		"without args": {
			before: `{"command": "/my tools/db"}`,
			after:  `{"command": "/m", "args": [ "proxy", "--label", "a", "--", "/my tools/db" ]}`,
		},
		"one list": {
			before: `{"command": ["db"]}`,
			after:  `{"command": ["/m", "proxy", "--label", "a", "--", "db"]}`,
		},
		"a shim keeps its other flags": {
			before:    `{"command": ["mcpotel", "proxy", "--collector=old", "--redact", "--", "db"]}`,
			collector: "new",
			after:     `{"command": ["/m", "proxy", "--redact", "--collector", "new", "--", "db"]}`,
		},
		"a collector is replaced": {
			before:    `{"command": ["mcpotel", "proxy", "--collector", "old", "--", "db"]}`,
			collector: "new",
			after:     `{"command": ["/m", "proxy", "--collector", "new", "--", "db"]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := loadEntry(t, test.before)
			require.NoError(t, c.Wrap(0, "/m", test.collector))
			require.Equal(t, withEntry(test.after), c.text)
		})
	}
}

func TestWrapLeavesAloneWhatItCannotEdit(t *testing.T) {
	for entry, want := range map[string]string{
		`{"command": ""}`:                   "it has no command",
		`{"command": {"args": ["a"]}}`:      "it has no command",
		`{"command": "a", "args": "-v"}`:    "its args are no list",
		`{"command": "a", "args": ["b",1]}`: "its command and arguments are not all strings",
		`{"command": "npx -y a"}`:           "its command has its arguments in it; move them to args",
	} {
		c := loadEntry(t, entry)
		require.EqualError(t, c.Wrap(0, "/m", ""), want, entry)
		require.False(t, c.Changed())
	}
}

func TestUnwrapAfterTheHostRewroteTheFile(t *testing.T) {
	c := loadEntry(t, "{\"args\": [\n\"proxy\",\n\"--\",\n\"db\"\n], \"command\": \"mcpotel\"}")
	require.NoError(t, c.Unwrap(0))
	require.Equal(t, withEntry(`{"args": [], "command": "db"}`), c.text)
}

func TestAnEditThatMissesItsAimIsUndone(t *testing.T) {
	c := loadEntry(t, `{"command": "db"}`)
	for _, spelling := range []string{`"other"`, `"unclosed`} {
		err := c.apply(0, []string{"wanted"}, []edit{replace(c.Servers[0].program, spelling)})
		require.ErrorContains(t, err, "cannot be edited safely")
		require.False(t, c.Changed())
		require.Equal(t, []string{"db"}, c.Servers[0].Command)
	}
}

func wrappedConfig(t *testing.T) *Config {
	newUser(t)
	c := loadEntry(t, `{"command": "db"}`)
	require.NoError(t, c.Wrap(0, "/m", ""))
	return c
}

func TestSaveKeepsABackupInTheHome(t *testing.T) {
	c := wrappedConfig(t)
	backup, err := c.Save()
	require.NoError(t, err)
	require.Equal(t, c.text, testkit.Read(c.Path))
	require.Equal(t, withEntry(`{"command": "db"}`), testkit.Read(backup))
	require.Equal(t, filepath.Join(os.Getenv("MCPOTEL_HOME"), "backups"), filepath.Dir(backup))
}

func TestSaveLeavesTheFileAlone(t *testing.T) {
	for want, prepare := range map[string]func(t *testing.T, path string){
		"changed meanwhile":     func(t *testing.T, path string) { testkit.Write(t, path, "{}") },
		"is read-only":          func(t *testing.T, path string) { require.NoError(t, os.Chmod(path, 0o400)) },
		"no backup can be made": func(t *testing.T, path string) { t.Setenv("MCPOTEL_HOME", path) },
	} {
		t.Run(want, func(t *testing.T) {
			c := wrappedConfig(t)
			prepare(t, c.Path)
			before := testkit.Read(c.Path)

			_, err := c.Save()
			require.ErrorContains(t, err, want)
			require.Equal(t, before, testkit.Read(c.Path))
		})
	}
}

func TestTracked(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	c := wrappedConfig(t)
	git := func(args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir = filepath.Dir(c.Path)
		require.NoError(t, cmd.Run())
	}

	git("init", "-q")
	require.False(t, c.Tracked())
	git("add", ".")
	require.True(t, c.Tracked())
}

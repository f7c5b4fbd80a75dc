package process

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNamesTheServer(t *testing.T) {
	for command, want := range map[string]string{
		"/usr/local/bin/github-mcp-server stdio":                       "github-mcp-server",
		"npx -y @modelcontextprotocol/server-filesystem@latest /notes": "server-filesystem",
		"npx @playwright/mcp@1.2":                                      "playwright-mcp",
		"npx -y -p pkg pkg-bin":                                        "pkg-bin",
		"pnpm dlx weather-mcp":                                         "weather-mcp",
		"npm start":                                                    "project",
		"node --import tsx /src/weather/dist/index.js":                 "weather",
		"node index.js":                                                "project",
		"node -e code":                                                 "node",
		"python3.12 -u -m mcp_server_git":                              "mcp_server_git",
		"python -m weather.server":                                     "weather",
		"/venv/bin/python weather.py --port 1":                         "weather",
		"uvx --from git+https://h.test/x mcp-server-time==1.0":         "mcp-server-time",
		"uv --directory /src/weather run python main.py":               "weather",
		"docker run -i --rm -e TOKEN -v a:b h.test/org/github:1":       "github",
		"env A=1 deno run -A search.ts":                                "search",
		"go run ./cmd/search":                                          "search",
		"java -jar search.jar":                                         "search",
		`cmd /c C:\node\npx.cmd -y search`:                             "search",
		`C:\tools\Search.exe`:                                          "Search",
		"bash start-search.sh":                                         "start-search",
		"docker run --rm --shm-size 2g mcp/fetch@sha256:[redacted]":    "fetch",
		"deno run -A npm:weather-mcp":                                  "weather-mcp",
		"npx -y @smithery/cli@latest run @org/weather":                 "weather",
		"dotnet run -c Release --project /src/Weather.csproj":          "Weather",
		"cargo run --manifest-path /src/weather/Cargo.toml":            "weather",
		"node /src/weather/dist/esm/index.js":                          "weather",
		"go run h.test/weather/v2@latest":                              "weather",
		"npm run dev":                                                  "project",
		"server [redacted]":                                            "project",
		"npx [redacted]":                                               "server",
		"cat":                                                          "cat",
		"python":                                                       "python",
	} {
		require.Equal(t, want, Label(strings.Fields(command), "/src/project"), command)
	}
}

func TestNamesTheServerInAScript(t *testing.T) {
	for script, want := range map[string]string{
		"cd /src/weather && exec node index.js 2>&1": "weather",
		`TOKEN=1 "./search-mcp" --stdio`:             "search-mcp",
		"read x; exit 3":                             "sh",
		"search-mcp | tee log":                       "sh",
		"$SERVER":                                    "sh",
		"":                                           "sh",
	} {
		require.Equal(t, want, Label([]string{"sh", "-c", script}, "/"), script)
	}
}

func TestLabelOfURL(t *testing.T) {
	for host, want := range map[string]string{
		"MCP.Example.com:8443": "mcp.example.com",
		"localhost:3000":       "localhost:3000",
		"[::1]:3000":           "[::1]:3000",
	} {
		require.Equal(t, want, LabelOfURL(&url.URL{Host: host}))
	}
}

func FuzzLabel(f *testing.F) {
	f.Add("sh -c exec")
	f.Add("npx @ / ")
	f.Add("")
	f.Fuzz(func(t *testing.T, command string) { require.NotEmpty(t, Label(strings.Split(command, " "), "")) })
}

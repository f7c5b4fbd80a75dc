package record

import (
	"github.com/mcpotel/mcpotel/internal/app/hosts"
	"github.com/mcpotel/mcpotel/internal/model/host"
)

// program is how a host is started, and how its command line changes which servers it uses.
type program struct {
	host *host.Host
	// name is that of its executable, and npmPackage where that comes from.
	name, npmPackage string

	// configFlag gives a further config, as a file or as JSON. configVariable gives one as JSON.
	configFlag, configVariable string
	// takesSeveral says that configFlag has all the arguments up to the next flag.
	takesSeveral bool
	// strictFlag has the host use no config but those of configFlag.
	strictFlag string
	// overrideFlags set one key of a TOML config, as KEY=VALUE.
	overrideFlags []string
	// disableFlag names a server to leave out, and allowFlag the only ones to use.
	disableFlag, allowFlag string
	// dirFlags name the folder that the host works in.
	dirFlags []string
	// readsParents says that the project configs of all folders above count too.
	readsParents bool
	// profileFlags name a file NAME.config.toml beside the user's config. noUserFlag has the host skip that config.
	profileFlags []string
	noUserFlag   string

	// eitherProxy says that the host takes HTTPS_PROXY or HTTP_PROXY, whichever is set, for both kinds of URL.
	eitherProxy bool
}

// programs are the hosts that are started from a command line.
var programs = []*program{
	{
		host:         host.ClaudeCode,
		name:         "claude",
		npmPackage:   "@anthropic-ai/claude-code",
		configFlag:   "--mcp-config",
		takesSeveral: true,
		strictFlag:   "--strict-mcp-config",
		readsParents: true,
		eitherProxy:  true,
	},
	{
		host:          host.Codex,
		name:          "codex",
		npmPackage:    "@openai/codex",
		overrideFlags: []string{"-c", "--config"},
		dirFlags:      []string{"-C", "--cd"},
		profileFlags:  []string{"-p", "--profile"},
		noUserFlag:    "--ignore-user-config",
	},
	{
		host:        host.GeminiCLI,
		name:        "gemini",
		npmPackage:  "@google/gemini-cli",
		allowFlag:   "--allowed-mcp-server-names",
		eitherProxy: true,
	},
	{
		host:           host.Opencode,
		name:           "opencode",
		npmPackage:     "opencode-ai",
		configVariable: "OPENCODE_CONFIG_CONTENT",
		dirFlags:       []string{"--dir"},
	},
	{
		host:        host.CopilotCLI,
		name:        "copilot",
		npmPackage:  "@github/copilot",
		configFlag:  "--additional-mcp-config",
		disableFlag: "--disable-mcp-server",
		dirFlags:    []string{"-C"},
		eitherProxy: true,
	},
}

// ProgramFor returns the command that needs no flag for a config's remote servers to be recorded, or "".
func ProgramFor(config *hosts.Config) string {
	for _, p := range programs {
		if hosts.Find(p.host.Title) == config.Host && config.IsUsual() {
			return p.name
		}
	}
	return ""
}

package record

// Codex takes settings on its command line, as -c mcp_servers.docs.url=URL. It applies them in order to one table,
// so a later one replaces an earlier one or adds to it. As lines of a TOML file, both would be errors.

import (
	"encoding/json"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcpotel/mcpotel/internal/app/hosts"
)

type table = map[string]any

// addOverrides adds the servers that the settings define, and returns those that they disable.
func (l *serverList) addOverrides(h *hosts.Host, settings []string) (disabled []string) {
	root := table{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		setAt(root, strings.Split(key, "."), parseValue(value))
	}

	servers, _ := root["mcp_servers"].(table)
	for name, entry := range servers {
		if members, _ := entry.(table); members["enabled"] == false {
			disabled = append(disabled, name)
		}
	}

	text, err := json.Marshal(table{"mcp_servers": servers})
	if err != nil {
		l.warnUnread(err)
	} else if len(servers) > 0 {
		l.addGiven(h, "the command line", string(text))
	}
	return disabled
}

// parseValue takes a value that is not TOML as a string.
func parseValue(text string) any {
	var parsed table
	if err := toml.Unmarshal([]byte("value="+text), &parsed); err != nil {
		return strings.Trim(strings.TrimSpace(text), `"'`)
	}
	return parsed["value"]
}

// setAt sets the value at a path of keys, and makes the tables on the way.
func setAt(t table, path []string, value any) {
	key := strings.Trim(path[0], `"' `)
	if len(path) == 1 {
		t[key] = value
		return
	}

	inner, isTable := t[key].(table)
	if !isTable {
		inner = table{}
		t[key] = inner
	}
	setAt(inner, path[1:], value)
}

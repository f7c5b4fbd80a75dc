package timeline

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	clientSide = "client"
	serverSide = "server"
)

// Declaration is what one side said about itself.
type Declaration struct {
	Side      string   `json:"side"`
	Name      string   `json:"name,omitempty"`
	Version   string   `json:"version,omitempty"`
	Revisions []string `json:"revisions,omitempty"`
	// Capabilities is nil where the message does not say.
	Capabilities []string `json:"capabilities"`
}

func (d Declaration) String() string {
	sentence := strings.Join(strings.Fields("the "+d.Side+" "+d.Name+" "+d.Version), " ")
	if len(d.Revisions) > 0 {
		sentence += " speaks " + strings.Join(d.Revisions, ", ")
	} else {
		sentence += " names itself"
	}
	switch {
	case len(d.Capabilities) > 0:
		return sentence + " and declares " + strings.Join(d.Capabilities, ", ")
	case d.Capabilities != nil:
		return sentence + " and declares no capabilities"
	default:
		return sentence
	}
}

// declared reads what the sender of a message says about itself: in the handshake or, from 2026-07-28, in _meta.
func declared(message, method string) []Declaration {
	handshake := method == mcp.Initialize || method == mcp.Discover
	if !handshake && !strings.Contains(message, "io.modelcontextprotocol") {
		return nil
	}
	side, body := clientSide, gjson.Get(message, "params")
	info, revisions, capabilities := "_meta."+mcp.MetaClientInfo, "_meta."+mcp.MetaProtocolVersion, "_meta."+mcp.MetaClientCapabilities
	if !body.Exists() {
		side, body = serverSide, gjson.Get(message, "result")
		info, revisions, capabilities = "_meta."+mcp.MetaServerInfo, "supportedVersions", "capabilities"
	}
	if method == mcp.Initialize {
		info, revisions, capabilities = side+"Info", "protocolVersion", "capabilities"
	}

	d := Declaration{Side: side, Name: text.Name(body.Get(info + ".name").Str), Version: text.Name(body.Get(info + ".version").Str)}
	if side == clientSide || handshake {
		for _, revision := range body.Get(revisions).Array() {
			d.Revisions = append(d.Revisions, text.Name(revision.Str))
		}
		d.Capabilities = listCapabilities(body.Get(capabilities))
	}
	if d.Name == "" && d.Revisions == nil {
		return nil
	}
	return []Declaration{d}
}

// listCapabilities writes each with the options that it turns on, as in tools(listChanged).
func listCapabilities(capabilities gjson.Result) []string {
	if !capabilities.IsObject() {
		return nil
	}
	list := []string{}
	for name, value := range capabilities.All() {
		var options []string
		for option, on := range value.All() {
			if option.Str != "" && on.Type != gjson.False {
				options = append(options, option.Str)
			}
		}
		list = append(list, text.Name(strings.TrimSuffix(name.Str+"("+strings.Join(options, " ")+")", "()")))
	}
	return list
}

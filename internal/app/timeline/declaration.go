package timeline

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// The values of Declaration.Side.
const (
	clientSide = "client"
	serverSide = "server"
)

// Declaration is what a client or a server said about itself.
type Declaration struct {
	Side    string `json:"side"`
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
	// Revisions are the versions of the protocol that it speaks.
	Revisions []string `json:"revisions,omitempty"`
	// Capabilities is nil where the message does not say, and empty where it declares none.
	Capabilities []string `json:"capabilities"`
}

// String is such as "the client editor 2 speaks 2025-11-25 and declares sampling".
func (d Declaration) String() string {
	sentence := oneLine("the " + d.Side + " " + d.Name + " " + d.Version)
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

// oneLine trims s, and makes one space of each run of white space.
func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// declarationPaths say where in its params or result a message has each part of a Declaration.
type declarationPaths struct{ info, revisions, capabilities string }

// pathsFor knows two forms: that of initialize and, from revision 2026-07-28, that of _meta and server/discover.
func pathsFor(side, method string) declarationPaths {
	switch {
	case method == mcp.Initialize:
		return declarationPaths{info: side + "Info", revisions: "protocolVersion", capabilities: "capabilities"}
	case side == clientSide:
		return declarationPaths{
			info:         "_meta." + mcp.MetaClientInfo,
			revisions:    "_meta." + mcp.MetaProtocolVersion,
			capabilities: "_meta." + mcp.MetaClientCapabilities,
		}
	default:
		return declarationPaths{
			info:         "_meta." + mcp.MetaServerInfo,
			revisions:    "supportedVersions",
			capabilities: "capabilities",
		}
	}
}

// declaredIn reads what the sender of a request or reply says about itself. It returns one Declaration or none.
func declaredIn(message, method string) []Declaration {
	isHandshake := method == mcp.Initialize || method == mcp.Discover
	// A message without MCP's prefix for _meta keys need not be parsed.
	if !isHandshake && !strings.Contains(message, "io.modelcontextprotocol") {
		return nil
	}

	side := clientSide
	body := gjson.Get(message, "params")
	if !body.Exists() {
		side = serverSide
		body = gjson.Get(message, "result")
	}

	paths := pathsFor(side, method)
	d := Declaration{
		Side:    side,
		Name:    text.Name(body.Get(paths.info + ".name").Str),
		Version: text.Name(body.Get(paths.info + ".version").Str),
	}
	// In any other result, a member such as "capabilities" is not about the server.
	if side == clientSide || isHandshake {
		for _, revision := range body.Get(paths.revisions).Array() {
			d.Revisions = append(d.Revisions, text.Name(revision.Str))
		}
		d.Capabilities = listCapabilities(body.Get(paths.capabilities))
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
	for name, options := range capabilities.All() {
		var turnedOn []string
		for option, value := range options.All() {
			if option.Str != "" && value.Type != gjson.False {
				turnedOn = append(turnedOn, option.Str)
			}
		}

		capability := name.Str
		if len(turnedOn) > 0 {
			capability += "(" + strings.Join(turnedOn, " ") + ")"
		}
		list = append(list, text.Name(capability))
	}
	return list
}

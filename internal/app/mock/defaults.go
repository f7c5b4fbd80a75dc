package mock

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// standIn answers the handshakes and upkeep in which hosts differ, and reports whether the request was one.
func (p *replay) standIn() bool {
	result := func(members string) {
		p.out.reply(`{"jsonrpc":"2.0","id":`+p.id()+`,"result":{`+members+`}}`, http.StatusOK)
	}
	switch method := p.live.Method; {
	case method == mcp.Discover && (!p.modern || p.knows(mcp.Initialize)):
		p.declineProbe()
	case method == mcp.Discover:
		capabilities, info := p.introduction()
		result(fmt.Sprintf(`"resultType":"complete","supportedVersions":[%q],"capabilities":%s,"ttlMs":0,"cacheScope":"private","_meta":{"io.modelcontextprotocol/serverInfo":%s}`,
			mcp.Modern, capabilities, info))
	case method == mcp.Initialize:
		capabilities, info := p.introduction()
		version := p.live.Params.Get("protocolVersion").Str
		if !mcp.IsRevision(version) || version == mcp.Modern {
			version = mcp.Rev2511
		}
		p.opts.Note("the recording has no initialize, so the answer to it is made up")
		result(fmt.Sprintf(`"protocolVersion":%q,"capabilities":%s,"serverInfo":%s`, version, capabilities, info))
	case method == mcp.Listen:
		if take := p.overlapping(); take != nil {
			p.run(take)
			break
		}
		defer p.begin()()
		p.out.send(`{"jsonrpc":"2.0","method":"` + mcp.Subscribed + `","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":` + p.id() + `},"notifications":{}}}`)
		p.wait(forever)
	case (method == mcp.Ping || method == "logging/setLevel") && p.isModern():
		result(`"resultType":"complete"`)
	case method == mcp.Ping || method == "logging/setLevel":
		result("")
	default:
		return false
	}
	return true
}

// overlapping returns a recorded subscription that asked for something that the live one does.
func (p *replay) overlapping() *recordedCall {
	for _, take := range p.samples[subject{method: mcp.Listen}] {
		recorded, _ := p.read(take.request) // one that cannot be read asks for nothing
		for filter := range recorded.Params.Get("notifications").All() {
			if mcp.Asks(recorded.Params, filter.Str) && mcp.Asks(p.live.Params, filter.Str) {
				return take
			}
		}
	}
	return nil
}

// declineProbe answers as a server of an earlier revision would, so that the client falls back at once.
func (p *replay) declineProbe() {
	p.out.reply(errorReply(p.id(), -32601, "Method not found"), http.StatusBadRequest)
}

// introduction is what the server said of itself in a probe, or else what its calls show.
func (p *replay) introduction() (capabilities, info string) {
	var said gjson.Result
	for _, take := range p.samples[subject{method: mcp.Discover}] {
		if take.reply.exists() {
			if reply, err := p.read(take.reply); err == nil && reply.Result.Exists() {
				said = reply.Result
			}
		}
	}
	shown := map[string]any{}
	for s := range p.samples {
		if family, _, _ := strings.Cut(s.method, "/"); family == "tools" || family == "prompts" || family == "resources" {
			shown[family] = map[string]any{}
		}
	}
	return cmp.Or(said.Get("capabilities").Raw, jsonvalue.Spell(shown)),
		cmp.Or(said.Get("_meta."+mcp.MetaServerInfo).Raw, jsonvalue.Spell(map[string]any{"name": p.label, "version": "mock"}))
}

package mock

// Hosts differ in their handshakes and upkeep: one probes with server/discover, another pings or sets
// a log level. A recording of one host must serve the others, so these requests have default answers.

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// answerByDefault answers a request that was not recorded, and reports whether it has a default answer.
func (r *replay) answerByDefault() bool {
	switch r.live.Method {
	case mcp.Discover:
		r.answerProbe()
	case mcp.Initialize:
		r.answerInitialize()
	case mcp.Listen:
		r.answerSubscription()
	case mcp.Ping, "logging/setLevel":
		r.answerEmpty()
	default:
		return false
	}
	return true
}

func (r *replay) replyResult(result string) {
	r.out.reply(`{"jsonrpc":"2.0","id":`+r.id()+`,"result":`+result+`}`, http.StatusOK)
}

func (r *replay) answerEmpty() {
	if r.isModern() {
		r.replyResult(`{"resultType":"complete"}`)
	} else {
		r.replyResult(`{}`)
	}
}

// answerProbe offers 2026-07-28 if the recording has only that, and else has the client fall back.
func (r *replay) answerProbe() {
	if !r.mock.index.modern || r.mock.index.hasMethod(mcp.Initialize) {
		r.declineProbe()
		return
	}

	const result = `{"resultType":"complete","supportedVersions":[%q],"capabilities":%s,` +
		`"ttlMs":0,"cacheScope":"private","_meta":{"io.modelcontextprotocol/serverInfo":%s}}`
	capabilities, serverInfo := r.mock.describeServer()
	r.replyResult(fmt.Sprintf(result, mcp.Modern, capabilities, serverInfo))
}

// declineProbe answers as a server of an earlier revision would, so that the client falls back at once.
func (r *replay) declineProbe() {
	r.out.reply(errorReply(r.id(), codeMethodNotFound, "Method not found"), http.StatusBadRequest)
}

func (r *replay) answerInitialize() {
	version := r.live.Params.Get("protocolVersion").Str
	if !mcp.IsRevision(version) || version == mcp.Modern {
		version = mcp.Rev2511
	}

	const result = `{"protocolVersion":%q,"capabilities":%s,"serverInfo":%s}`
	capabilities, serverInfo := r.mock.describeServer()
	r.mock.opts.Note("the recording has no initialize, so the answer to it is made up")
	r.replyResult(fmt.Sprintf(result, version, capabilities, serverInfo))
}

// answerSubscription replays a recorded subscription that is like the live one, or acknowledges nothing.
func (r *replay) answerSubscription() {
	if recorded := r.overlappingSubscription(); recorded != nil {
		r.run(recorded)
		return
	}

	const acknowledgement = `{"jsonrpc":"2.0","method":%q,` +
		`"params":{"_meta":{"io.modelcontextprotocol/subscriptionId":%s},"notifications":{}}}`
	r.begin()
	defer r.release()
	r.out.send(fmt.Sprintf(acknowledgement, mcp.Subscribed, r.id()))
	r.waitUntil(forever)
}

// overlappingSubscription returns a recorded one that asked for something that the live one does, or nil.
func (r *replay) overlappingSubscription() *recordedCall {
	for _, recorded := range r.mock.index.samples[subject{method: mcp.Listen}] {
		request, _ := r.mock.store.read(recorded.request) // one that cannot be read asks for nothing
		for filter := range request.Params.Get("notifications").All() {
			if mcp.Subscribes(request.Params, filter.Str) && mcp.Subscribes(r.live.Params, filter.Str) {
				return recorded
			}
		}
	}
	return nil
}

// describeServer returns, as JSON, what the server said of itself in a probe, or else what the recording shows.
func (m *Mock) describeServer() (capabilities, serverInfo string) {
	said := m.lastProbeResult()
	madeUpInfo := jsonvalue.Spell(map[string]any{"name": m.Label, "version": "mock"})

	capabilities = cmp.Or(said.Get("capabilities").Raw, m.usedCapabilities())
	serverInfo = cmp.Or(said.Get("_meta."+mcp.MetaServerInfo).Raw, madeUpInfo)
	return capabilities, serverInfo
}

func (m *Mock) lastProbeResult() gjson.Result {
	var result gjson.Result
	for _, probe := range m.index.samples[subject{method: mcp.Discover}] {
		if !probe.reply.exists() {
			continue
		}
		reply, err := m.store.read(probe.reply)
		if err == nil && reply.Result.Exists() {
			result = reply.Result
		}
	}
	return result
}

// usedCapabilities are those that the recorded methods need, as JSON.
func (m *Mock) usedCapabilities() string {
	used := map[string]any{}
	for s := range m.index.samples {
		family, _, _ := strings.Cut(s.method, "/")
		if family == "tools" || family == "prompts" || family == "resources" {
			used[family] = map[string]any{}
		}
	}
	return jsonvalue.Spell(used)
}

package mcplintprocessor

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleMetaMissing = finding.Define(finding.Rule{
		ID:       "spec.meta_missing",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "A request's `_meta` lacks the protocol version or the client's capabilities.",
	})
	ruleNotRefused = finding.Define(finding.Rule{
		ID:       "spec.not_refused",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "The server served a request whose `_meta` or headers it must refuse.",
	})
	ruleDiscover = finding.Define(finding.Rule{
		ID:       "spec.discover_missing",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "A server serves this revision, but does not know `server/discover`.",
	})
	ruleResultType = finding.Define(finding.Rule{
		ID:       "spec.result_type",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "A result has no `resultType`, or one that neither the protocol nor a declared extension has.",
	})
	ruleServerRequest = finding.Define(finding.Rule{
		ID:       "spec.server_request",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "The server sent a request of its own.",
	})
	ruleErrorCode = finding.Define(finding.Rule{
		ID:       "spec.error_code",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "An error has the code -32002 or -32042, or an undefined one from -32099 to -32020.",
	})
	ruleHTTPStatus = finding.Define(finding.Rule{
		ID:       "spec.http_status",
		Severity: finding.Warn,
		Doc:      "From 2026-07-28, an unknown method came without 404, or a refusal of a request's version, capabilities, `_meta` or headers without 400.",
	})
	ruleCacheHints = finding.Define(finding.Rule{
		ID:       "spec.cache_hints",
		Severity: finding.Warn,
		Since:    mcp.Modern,
		Doc:      "A result that can be cached lacks a valid `ttlMs` or `cacheScope`, or the pages of a list differ in scope.",
	})
	ruleEmptyContents = finding.Define(finding.Rule{
		ID:       "spec.empty_contents",
		Severity: finding.Info,
		Since:    mcp.Modern,
		Doc:      "A resource was read as no contents at all. An unknown one must get -32602, but this one may be empty.",
	})
	ruleDeprecated = finding.Define(finding.Rule{
		ID:       "spec.deprecated",
		Severity: finding.Info,
		Doc:      "The HTTP+SSE transport is used or, from 2026-07-28, roots, sampling, logging or a method that is gone.",
	})
)

var (
	gone = []string{mcp.Ping, "logging/setLevel", "resources/subscribe", "resources/unsubscribe", "notifications/roots/list_changed", mcp.TaskResult, "tasks/list"}
)

// revisions is what a client's dealings in 2026-07-28 are judged by.
type revisions struct {
	// probe is where the server said that it does not know server/discover.
	probe finding.Lines
	// scopes holds the cacheScope of each list's last page, by its method and next cursor.
	scopes map[string]string
}

func (c *call) deprecated(feature, instead string) {
	c.report(fault{rule: ruleDeprecated, key: feature}, "%s is deprecated; %s", feature, instead)
}

// checkModern judges by the rules that 2026-07-28 brought.
func (c *call) checkModern() {
	version := c.meta.Get(mcp.MetaProtocolVersion)
	// Once a process speaks this revision, only a handshake starts another.
	if c.modern && !c.greeted && !c.overHTTP && !version.Exists() && c.isRequest && c.fromClient() && c.method != mcp.Ping && c.sawAll(ruleMetaMissing) {
		c.revision = mcp.Modern
	}
	if version.Exists() && c.code() == mcp.CodeUnsupportedVersion {
		c.requireStatus(http.StatusBadRequest)
	}
	if c.revision != mcp.Modern {
		return
	}
	if slices.Contains(gone, c.method) && c.fromClient() {
		c.report(fault{rule: ruleDeprecated, key: c.method}, "the client sent %s, which %s no longer has", c.method, c.revision)
	}
	switch {
	case !c.isRequest || c.request.Raw == "":
	case !c.fromClient():
		c.say(ruleServerRequest, "the server sent the request %s, which clients of %s do not answer; ask in an input_required result", c.method, c.revision)
	default:
		c.checkRequestMeta(version)
		// A server of an earlier revision answers a probe as it likes.
		if c.method != mcp.Discover || c.result(`supportedVersions.#(=="`+mcp.Modern+`")`).Exists() {
			c.checkModernResult(version.Exists())
		} else if c.code() == mcp.CodeUnknownMethod {
			c.probe = finding.LinesOf(c.span)
		}
		c.checkModernError()
	}
}

func (c *call) checkRequestMeta(version gjson.Result) {
	if c.meta.Get(mcp.MetaLogLevel).Exists() {
		c.deprecated("logging through the protocol", "log to stderr or with OpenTelemetry")
	}
	missing := "protocolVersion"
	if version.Type == gjson.String {
		if missing = "clientCapabilities"; c.meta.Get(mcp.MetaClientCapabilities).IsObject() {
			return
		}
	}
	c.report(fault{rule: ruleMetaMissing, key: missing}, "the client sent %s without io.modelcontextprotocol/%s in its _meta, which every request needs", c.name(), missing)
	if c.code() == mcp.CodeInvalidParams {
		c.requireStatus(http.StatusBadRequest)
	} else if c.resultType.Exists() && version.Exists() { // without a version, it may have been read as an earlier revision's
		c.say(ruleNotRefused, "the server served %s, which lacks the client's capabilities; refuse it with -32602", c.name())
	}
}

func (c *call) checkModernResult(versioned bool) {
	if !c.response.Result.IsObject() || !versioned {
		return
	}
	switch kind := c.resultType; {
	case !kind.Exists():
		c.say(ruleResultType, `the result of %s has no resultType; add "resultType": "complete"`, c.name())
	case kind.Str == "complete" || kind.Str == attr.InputRequired || kind.Str == "task":
	case kind.Type != gjson.String || !c.hasOtherExtension():
		c.say(ruleResultType, "the result of %s has the resultType %s, which no declared extension has", c.name(), shown(kind))
	}
	if c.resultType.Exists() && c.method != mcp.Discover {
		if c.modern = true; c.probe.First > 0 {
			c.report(fault{rule: ruleDiscover, lines: c.probe}, "the server does not know server/discover, though it speaks %s, so clients that probe fall back to an earlier revision", c.revision)
			c.probe = finding.Lines{}
		}
	}
	// Some SDK releases call a round with only a state complete.
	if c.resultType.Str == "complete" && mcp.IsCacheable(c.method) && c.str(attr.Outcome) != attr.InputRequired {
		c.checkCacheHints()
		if contents := c.result("contents"); c.method == mcp.ReadResource && contents.IsArray() && !contents.Get("0").Exists() {
			c.say(ruleEmptyContents, "resources/read returned no contents; if the resource does not exist, refuse it with -32602")
		}
	}
}

func (c *call) hasOtherExtension() bool {
	for name := range c.meta.Get(mcp.MetaClientCapabilities + ".extensions").All() {
		if name.Str != "io.modelcontextprotocol/tasks" {
			return true
		}
	}
	return false
}

func (c *call) checkCacheHints() {
	ttl, scope := c.result("ttlMs"), c.result("cacheScope")
	if !isInteger(ttl) || ttl.Num < 0 {
		c.say(ruleCacheHints, "the result of %s has %s for ttlMs; give whole milliseconds, or 0", c.method, shown(ttl))
	}
	if scope.Str != "public" && scope.Str != "private" {
		c.say(ruleCacheHints, `the result of %s has %s for cacheScope; give "public" or "private"`, c.method, shown(scope))
		return
	}
	if cursor := c.param("cursor"); cursor.Exists() {
		if before := c.scopes[ids.Short(c.method, cursor.Str)]; before != "" && before != scope.Str {
			c.say(ruleCacheHints, "one page of %s is %s and the next %s; give all pages one cacheScope", c.method, before, scope.Str)
		}
	}
	if next := c.result("nextCursor"); next.Type == gjson.String {
		remember(&c.scopes, ids.Short(c.method, next.Str), strings.Clone(scope.Str))
	}
}

func (c *call) checkModernError() {
	code := c.code()
	switch n, _ := strconv.Atoi(code); {
	case code == mcp.CodeHeaderMismatch || code == mcp.CodeMissingCapability:
		c.requireStatus(http.StatusBadRequest)
	case c.method == mcp.Discover || code == mcp.CodeUnsupportedVersion:
	case code == mcp.CodeUnknownMethod && c.modern:
		c.requireStatus(http.StatusNotFound)
	case n == -32002:
		c.say(ruleErrorCode, "the server refused %s with -32002, which %s bans; an unknown resource gets -32602", c.name(), c.revision)
	case code == mcp.CodeElicitationRequired:
		c.say(ruleErrorCode, "the server refused %s with -32042, which %s bans; ask for the URL in an input_required result", c.name(), c.revision)
	case n <= -32020 && n >= -32099:
		c.say(ruleErrorCode, "the server refused %s with %d, which is reserved for the protocol; use a code outside -32768 to -32000", c.name(), n)
	}
}

// requireStatus excuses a stream, whose status is sent before its error is known.
func (c *call) requireStatus(status int64) {
	if c.status != 0 && c.status != status && mediaType(c.responseHead()) != eventStream {
		c.report(fault{rule: ruleHTTPStatus, key: c.code()}, "the server sent error %s for %s with HTTP %d; it must be %d", c.code(), c.name(), c.status, status)
	}
}

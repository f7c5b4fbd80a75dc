package mcplintprocessor

import (
	"net/http"
	"strconv"

	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var ruleHTTPStatus = finding.Define(finding.Rule{
	ID:       "spec.http_status",
	Severity: finding.Warn,
	Doc: "From 2026-07-28, an unknown method came without 404, or a refusal of a request's version, " +
		"capabilities, `_meta` or headers without 400.",
})

// checkVersionErrorStatus catches the refusal of a version without HTTP 400.
// It is apart from checkErrorStatus, since the version that is refused may be any.
//
//	< 200 {"id":1,"error":{"code":-32022}}
func checkVersionErrorStatus(p *pass) {
	if p.errorCode == mcp.CodeUnsupportedVersion && p.metaVersion.Exists() {
		requireStatus(p, http.StatusBadRequest)
	}
}

// checkErrorStatus catches the other errors that come without the HTTP status which goes with their code.
//
//	< 200 {"id":1,"error":{"code":-32601}}
func checkErrorStatus(p *pass) {
	switch p.errorCode {
	case mcp.CodeHeaderMismatch, mcp.CodeMissingCapability:
		requireStatus(p, http.StatusBadRequest)
	case mcp.CodeUnknownMethod:
		// Until it has served a request of this revision, the server may be of an earlier one.
		if p.client.modern.served && p.method != mcp.Discover {
			requireStatus(p, http.StatusNotFound)
		}
	}
}

// requireStatus reports an error that came with another HTTP status than want.
func requireStatus(p *pass, want int64) {
	if p.status == 0 || p.status == want {
		return
	}
	// The status of a stream is sent before its error is known.
	if p.responseType() != eventStreamType {
		p.reportFault(fault{rule: ruleHTTPStatus, key: p.errorCode},
			"the server sent error %s for %s with HTTP %d; it must be %d", p.errorCode, p.name(), p.status, want)
	}
}

var ruleErrorCode = finding.Define(finding.Rule{
	ID:       "spec.error_code",
	Severity: finding.Warn,
	Since:    mcp.Modern,
	Doc:      "An error has the code -32002 or -32042, or an undefined one from -32099 to -32020.",
})

const (
	// codeResourceNotFound is of the earlier revisions.
	codeResourceNotFound = -32002
	// These bound the codes that the protocol keeps for itself.
	lowestReservedCode  = -32099
	highestReservedCode = -32020
)

// checkErrorCode catches an error code that 2026-07-28 has withdrawn, or keeps for later use.
//
//	< {"id":1,"error":{"code":-32002,"message":"Resource not found"}}
func checkErrorCode(p *pass) {
	// A server of an earlier revision may answer server/discover as it likes.
	if p.errorCode == "" || p.method == mcp.Discover {
		return
	}
	switch p.errorCode {
	case mcp.CodeHeaderMismatch, mcp.CodeMissingCapability, mcp.CodeUnsupportedVersion:
		return // These are the reserved codes that have a meaning.
	}

	switch code, _ := strconv.Atoi(p.errorCode); {
	case code == codeResourceNotFound:
		p.reportf(ruleErrorCode, "the server refused %s with -32002, which %s bans; an unknown resource gets -32602",
			p.name(), p.revision)
	case p.errorCode == mcp.CodeElicitationRequired:
		p.reportf(ruleErrorCode,
			"the server refused %s with -32042, which %s bans; ask for the URL in an input_required result",
			p.name(), p.revision)
	case code >= lowestReservedCode && code <= highestReservedCode:
		p.reportf(ruleErrorCode,
			"the server refused %s with %d, which is reserved for the protocol; use a code outside -32768 to -32000",
			p.name(), code)
	}
}

package mcploopprocessor

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

// A longer result says something, whatever its words.
const maxBare = 120

// result is what came back, without what differs every time.
type result struct {
	said   digest
	failed bool
	// bare says that many different calls could get this same answer: nothing, "ok" or "not found".
	bare bool
	// missing says that what the call names is not there.
	missing bool
	// unfinished says that the work goes on.
	unfinished bool
}

func lazily(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	saysMissing    = lazily(`(?i)not found|no such|(?:does not|doesn't) exist|ENOENT|\b404\b|\bno \w+(?: \w+)? found|\bno (?:match|result)`)
	saysDone       = lazily(`(?i)^\W*(?:\w+\W+)?(?:ok|done|true|null|success\w*|0)?\W*$|no (?:output|content)|\b(?:success\w*|updated|modified|saved|written|applied|affected)\b`)
	saysUnfinished = lazily(`(?i)\b(?:pending|running|queued|processing|in[ _]progress|not ready|wait(?:ing)?)\b`)
	exitsWithOne   = lazily(`(?i)exit code:? 1\b`)
	exitStatus     = lazily(`^Exit code:? -?\d+\s*`)
)

// readResult also returns the text to quote.
func readResult(raw string, failed bool) (result, string) {
	said, rest := unwrap(raw)
	said = strings.TrimSpace(said)
	r := result{said: steadyDigest(said).then(steadyDigest(rest)) | 1, failed: failed || opensWithError(said)}
	if said == "" {
		said = rest
	}
	if len(said) <= 2*maxBare {
		body := exitStatus().ReplaceAllString(said, "")
		r.missing = saysMissing().MatchString(body)
		r.bare = body == "" || !r.failed && len(body) <= maxBare && (r.missing || saysDone().MatchString(body))
		r.unfinished = !r.failed && saysUnfinished().MatchString(body)
	}
	return r, said
}

// opensWithError is how many tools fail, without setting any flag.
func opensWithError(said string) bool {
	if rest, isObject := strings.CutPrefix(said, "{"); isObject {
		return strings.HasPrefix(strings.TrimSpace(rest), `"error"`) && gjson.Get(said, "error").Str != ""
	}
	return len(said) > 6 && strings.EqualFold(said[:6], "error:")
}

// unwrap splits a JSON-RPC reply or an MCP result into its text and its structured content. Anything else is all text.
func unwrap(raw string) (said, rest string) {
	if !strings.HasPrefix(raw, "{") {
		return raw, ""
	}
	var content, structured, result, rpcError gjson.Result
	isReply := false
	for key, value := range jsonscan.Members(raw) {
		switch key {
		case "jsonrpc":
			isReply = true
		case "result":
			result = value
		case "error":
			rpcError = value
		case "content":
			content = value
		case "structuredContent":
			structured = value
		}
	}
	switch {
	case isReply && rpcError.IsObject():
		return rpcError.Get("message").String(), rpcError.Get("code").Raw + rpcError.Get("data").Raw
	case isReply && rpcError.Exists():
		return rpcError.String(), ""
	case isReply:
		return unwrap(result.Raw)
	case !content.IsArray():
		return raw, ""
	}
	return call.ContentText(content), structured.Raw
}

package har

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

var epoch = time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)

type attributes = map[string]any

// testSpan is a span of the server "My Files" that takes 1.5 ms. By default it is a call in the run r1.
type testSpan struct {
	id, parent byte
	after      time.Duration
	attributes attributes
	// findings have a message for each id.
	findings map[string]string
}

func logOf(t *testing.T, spans ...testSpan) *Log {
	resource := pcommon.NewMap()
	resource.PutStr(attr.ServiceName, "My Files")

	log := new(Log)
	for _, s := range spans {
		span := ptrace.NewSpan()
		span.SetTraceID(pcommon.TraceID{15: 1})
		span.SetSpanID(pcommon.SpanID{7: s.id})
		span.SetParentSpanID(pcommon.SpanID{7: s.parent})
		span.SetStartTimestamp(pcommon.NewTimestampFromTime(epoch.Add(s.after)))
		span.SetEndTimestamp(pcommon.NewTimestampFromTime(epoch.Add(s.after + 1500*time.Microsecond)))

		all := attributes{attr.Kind: attr.KindCall, attr.RunID: "r1", attr.RunKey: "nightly"}
		maps.Copy(all, s.attributes)
		require.NoError(t, span.Attributes().FromRaw(all))
		for id, message := range s.findings {
			f := finding.Finding{ID: id, Rule: "test.rule", Severity: finding.Warn, Message: message}
			f.Attach(span)
		}
		log.Add(call.In(resource, span))
	}
	return log
}

// written returns the "log" member of the file, without white space.
func written(t *testing.T, log *Log) gjson.Result {
	var out strings.Builder
	require.NoError(t, log.Write(&out))
	return gjson.Get(out.String(), "log|@ugly")
}

// headLine is the recorded frame of an HTTP request's or response's head.
func headLine(kind frame.Kind, head frame.HTTP) string {
	return string(frame.Append(nil, &frame.Frame{Session: "a1", Seq: 2, Time: epoch, Kind: kind, Exchange: 1, HTTP: &head}))
}

func TestAWholeFile(t *testing.T) {
	log := logOf(t, testSpan{id: 2, attributes: attributes{
		attr.Client: "host", attr.Direction: "c2s", attr.Method: "tools/call", attr.Tool: "read", attr.Outcome: attr.OK,
		attr.Request: `{"id":1}`, attr.RequestSize: 8, attr.Response: `{"r":"<a>"}`,
		attr.ResponseSize: 11, attr.Redacted: true,
	}})
	log.Comment = "Scrubbed."

	require.Equal(t, 512+8+11, log.Bytes)
	require.Equal(t, gjson.Get(`{
		"version": "1.2", "creator": {"name": "mcpotel", "version": "1"}, "comment": "Scrubbed.",
		"pages": [{"startedDateTime": "2026-01-01T09:00:00.000Z", "id": "r1", "title": "host, run nightly", "pageTimings": {}}],
		"entries": [{
			"pageref": "r1", "startedDateTime": "2026-01-01T09:00:00.000Z", "time": 1.5,
			"request": {
				"method": "POST", "url": "mcp://my-files/tools/call/read",
				"httpVersion": "HTTP/1.1", "cookies": [], "headers": [], "headersSize": -1, "bodySize": 8,
				"queryString": [], "postData": {"mimeType": "application/json", "text": "{\"id\":1}"}
			},
			"response": {
				"status": 200, "statusText": "ok",
				"httpVersion": "HTTP/1.1", "cookies": [], "headers": [], "headersSize": -1, "bodySize": 11,
				"content": {"size": 11, "mimeType": "application/json", "text": "{\"r\":\"<a>\"}"}, "redirectURL": ""
			},
			"cache": {}, "timings": {"receive": 0, "send": 0, "wait": 1.5},
			"_mcpotel": {
				"server": "My Files", "direction": "c2s", "method": "tools/call", "tool": "read", "outcome": "ok",
				"trace": "00000000000000000000000000000001", "span": "0000000000000002", "redacted": true
			}
		}]
	}`, "@ugly").Raw, written(t, log).Raw)
}

func TestSpansThatArePassedOver(t *testing.T) {
	log := logOf(t,
		testSpan{attributes: attributes{attr.RunID: ""}},
		testSpan{attributes: attributes{attr.Kind: attr.KindOperation}},
		testSpan{attributes: attributes{attr.Kind: attr.KindStderr}},
	)
	require.True(t, log.Empty())
	require.Zero(t, log.Bytes)
	require.Equal(t, "[[],[]]", written(t, log).Get("[pages,entries]").Raw)
}

func TestResponses(t *testing.T) {
	post := headLine(frame.Request, frame.HTTP{Method: "POST", URL: "https://mcp.test/mcp"})
	answer := func(status int, name, value string) string {
		return headLine(frame.Response, frame.HTTP{Status: status, Headers: map[string][]string{name: {value}}})
	}

	for name, test := range map[string]struct {
		attributes attributes
		// want has the status, its text, the content's type and text, and the redirect.
		want string
	}{
		"a notification": {want: `[202,"","application/json",""]`},
		"a round": {
			attributes: attributes{attr.Outcome: attr.InputRequired},
			want:       `[200,"input_required","application/json",""]`,
		},
		"a cancellation": {
			attributes: attributes{attr.Outcome: attr.Cancelled},
			want:       `[499,"cancelled","application/json",""]`,
		},
		"no answer": {
			attributes: attributes{attr.Outcome: attr.Unanswered},
			want:       `[0,"unanswered","application/json",""]`,
		},
		"an error in a transcript": {
			attributes: attributes{attr.Outcome: attr.Error, attr.ErrorText: "exit 1\noops"},
			want:       `[500,"error","text/plain","exit 1\noops",""]`,
		},
		"a notification on HTTP": {attributes: attributes{attr.HTTPRequest: post}, want: `[202,"","application/json",""]`},
		"no HTTP response": {
			attributes: attributes{attr.HTTPRequest: post, attr.Outcome: attr.Error},
			want:       `[0,"error","application/json",""]`,
		},
		"an HTTP error": {
			attributes: attributes{
				attr.HTTPRequest: post, attr.HTTPResponse: answer(401, "Content-Type", "text/html"),
				attr.ErrorText: "HTTP 401\n<html>",
			},
			want: `[401,"Unauthorized","text/html","<html>",""]`,
		},
		"a redirect": {
			attributes: attributes{attr.HTTPRequest: post, attr.HTTPResponse: answer(307, "Location", "/new")},
			want:       `[307,"Temporary Redirect","application/json","/new"]`,
		},
		"metadata": {
			attributes: attributes{attr.HTTPRequest: post, attr.HTTPResponse: answer(200, "Vary", "*"), attr.Metadata: "{}"},
			want:       `[200,"OK","application/json","{}",""]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			response := written(t, logOf(t, testSpan{attributes: test.attributes})).Get("entries.0.response")
			require.Equal(t, test.want, response.Get("[status,statusText,content.mimeType,content.text,redirectURL]").Raw)
		})
	}
}

func TestAnHTTPRequestShowsNoCredential(t *testing.T) {
	head := headLine(frame.Request, frame.HTTP{
		Method:   "GET",
		URL:      "https://mcp.test/mcp?key=[redacted]",
		Protocol: "HTTP/2.0",
		Headers:  map[string][]string{"User-Agent": {"host"}, "Accept": {"a", "b"}},
		Credentials: []frame.Credential{
			{In: "header", Name: "Authorization", Scheme: "Bearer"},
			{In: "header", Name: "X-Api-Key"},
			{In: frame.InQuery, Name: "key"},
		},
	})
	request := written(t, logOf(t, testSpan{attributes: attributes{attr.HTTPRequest: head}})).Get("entries.0.request")

	require.Equal(t, `["GET","https://mcp.test/mcp?key=%5Bredacted%5D","HTTP/2.0"]`, request.Get("[method,url,httpVersion]").Raw)
	require.Equal(t, `[{"name":"key","value":"[redacted]"}]`, request.Get("queryString").Raw)
	require.Equal(t, `["Accept","Accept","User-Agent","Authorization","X-Api-Key"]`, request.Get("headers.#.name").Raw)
	require.Equal(t, `["a","b","host","Bearer [redacted]","[redacted]"]`, request.Get("headers.#.value").Raw)
}

func TestPagesAndEntriesAreInOrderOfTime(t *testing.T) {
	log := written(t, logOf(t,
		testSpan{after: 3 * time.Second, attributes: attributes{attr.RunID: "b", attr.Tool: "third"}},
		testSpan{after: 2 * time.Second, attributes: attributes{attr.RunID: "a", attr.Tool: "second"}},
		testSpan{after: 1 * time.Second, attributes: attributes{attr.RunID: "b", attr.Tool: "first"}},
	))

	require.Equal(t, `["first","second","third"]`, log.Get("entries.#._mcpotel.tool").Raw)
	require.Equal(t, `["b","a"]`, log.Get("pages.#.id").Raw)
	require.Equal(t, `["2026-01-01T09:00:01.000Z","run nightly"]`, log.Get("pages.0.[startedDateTime,title]").Raw)
}

func TestWhereFindingsGo(t *testing.T) {
	ofKind := func(kind string) attributes { return attributes{attr.Kind: kind} }
	log := logOf(t,
		testSpan{id: 1, parent: 10, attributes: ofKind(attr.KindHung), findings: map[string]string{"h": "hung"}},
		testSpan{id: 10, findings: map[string]string{"loop": "twice"}},
		testSpan{id: 11, findings: map[string]string{"loop": "three times"}},
		testSpan{id: 2, parent: 11, attributes: ofKind(attr.KindVerdict), findings: map[string]string{"loop": "four times"}},
		testSpan{id: 21, parent: 20, attributes: ofKind(attr.KindRound)},
		testSpan{id: 22, parent: 20, attributes: ofKind(attr.KindRound)},
		testSpan{id: 20, attributes: ofKind(attr.KindOperation), findings: map[string]string{"o": "abandoned"}},
		testSpan{id: 30, attributes: ofKind(attr.KindNoise), findings: map[string]string{"n": "noise"}},
	)
	const warn = "[WARN] test.rule: "

	// A failed write is tried again, and must come out the same.
	for range 2 {
		file := written(t, log)
		var comments []string
		for e := range file.Get("entries").Values() {
			comments = append(comments, e.Get("comment").Str)
		}
		require.Equal(t, []string{warn + "four times\n" + warn + "hung", warn + "four times", "", warn + "abandoned"}, comments)
		require.Equal(t, warn+"noise", file.Get("pages.0.comment").Str)
	}
}

package har

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

const jsonType = "application/json"

type entry struct {
	Page     string             `json:"pageref"`
	Started  stamp              `json:"startedDateTime"`
	Time     float64            `json:"time"`
	Request  request            `json:"request"`
	Response response           `json:"response"`
	Cache    struct{}           `json:"cache"`
	Timings  map[string]float64 `json:"timings"`
	Comment  string             `json:"comment,omitempty"`
	Extra    extra              `json:"_mcpotel"`

	span, parent pcommon.SpanID
	isPart       bool
	findings     []string
}

type extra struct {
	Server    string `json:"server"`
	Direction string `json:"direction,omitempty"`
	Method    string `json:"method,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Outcome   string `json:"outcome,omitempty"`
	Trace     string `json:"trace"`
	Span      string `json:"span"`
	Redacted  bool   `json:"redacted,omitempty"`
}

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// message is what requests and responses have in common.
type message struct {
	Version     string `json:"httpVersion"`
	Cookies     []pair `json:"cookies"`
	Headers     []pair `json:"headers"`
	HeadersSize int    `json:"headersSize"`
	BodySize    int    `json:"bodySize"`
}

type request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	message
	Query []pair `json:"queryString"`
	Body  *body  `json:"postData,omitempty"`
}

type response struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	message
	Content  content `json:"content"`
	Redirect string  `json:"redirectURL"`
}

type body struct {
	Type string `json:"mimeType"`
	Text string `json:"text,omitempty"`
}

type content struct {
	Size int `json:"size"`
	body
}

// stdioStatus stands in for a status where there was no HTTP, so that viewers mark failures.
var stdioStatus = map[string]int{"": http.StatusAccepted, attr.OK: http.StatusOK, attr.InputRequired: http.StatusOK, attr.TaskCreated: http.StatusOK, attr.Error: http.StatusInternalServerError, attr.Cancelled: 499}

// newEntry returns nil for a span that stands for no message of its own.
func newEntry(resource pcommon.Map, span ptrace.Span) *entry {
	m := span.Attributes()
	str := func(key string) string { return spans.Str(m, key) }
	kind := str(attr.Kind)
	if !slices.Contains([]string{attr.KindCall, attr.KindRound, attr.KindPoll, attr.KindNotification, attr.KindHTTP, attr.KindLate}, kind) {
		return nil
	}
	took := spans.Millis(spans.Duration(span))
	e := &entry{
		Page: str(attr.RunID), Started: stamp(span.StartTimestamp().AsTime()), Time: took, Timings: map[string]float64{"send": 0, "wait": took, "receive": 0},
		Extra: extra{spans.Str(resource, attr.ServiceName), str(attr.Direction), str(attr.Method), str(attr.Tool), str(attr.Outcome),
			span.TraceID().String(), span.SpanID().String(), spans.Bool(m, attr.Redacted)},
		span: span.SpanID(), parent: span.ParentSpanID(), isPart: kind == attr.KindRound || kind == attr.KindPoll,
	}
	e.Request = request{Method: http.MethodPost, URL: e.Extra.address(), message: newMessage(nil), Query: []pair{}}
	e.Response = response{Status: stdioStatus[e.Extra.Outcome], StatusText: e.Extra.Outcome, message: newMessage(nil)}

	sent, received := cmp.Or(str(attr.Request), str(attr.ToolArguments)), cmp.Or(str(attr.Response), str(attr.ToolResult), str(attr.Metadata), str(attr.ErrorText))
	e.Response.Content.Type = jsonType
	if head := headOf(str(attr.HTTPRequest)); head != nil {
		e.addHTTP(head, headOf(str(attr.HTTPResponse)))
		if str(attr.Response) == "" && str(attr.ErrorText) != "" {
			_, received, _ = strings.Cut(received, "\n") // the status line
			e.Response.Content.Type = cmp.Or(e.Response.header("Content-Type"), "text/plain")
		}
	} else if str(attr.Response) == "" && received != "" {
		e.Response.Content.Type = "text/plain"
	}
	if e.Request.BodySize = int(spans.Int(m, attr.RequestSize)); sent != "" {
		e.Request.Body = &body{jsonType, sent}
	}
	e.Response.BodySize = max(int(spans.Int(m, attr.ResponseSize)), 0)
	e.Response.Content.Size, e.Response.Content.Text = len(received), received
	return e
}

func (x *extra) address() string {
	host := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(x.Server))
	return (&url.URL{Scheme: "mcp", Host: host, Path: "/" + strings.Trim(x.Method+"/"+x.Tool, "/")}).String()
}

func headOf(line string) *frame.HTTP {
	f, _ := frame.Parse(line)
	return f.HTTP
}

func newMessage(head *frame.HTTP) message {
	m := message{Version: "HTTP/1.1", Cookies: []pair{}, Headers: []pair{}, HeadersSize: -1}
	if head == nil {
		return m
	}
	m.Version = cmp.Or(head.Protocol, m.Version)
	for _, name := range slices.Sorted(maps.Keys(head.Headers)) {
		for _, value := range head.Headers[name] {
			m.Headers = append(m.Headers, pair{name, value})
		}
	}
	for _, c := range head.Credentials {
		if c.In != frame.InQuery {
			m.Headers = append(m.Headers, pair{c.Name, strings.TrimSpace(c.Scheme + " " + secret.Mask)})
		}
	}
	return m
}

func (m *message) header(name string) string {
	if i := slices.IndexFunc(m.Headers, func(p pair) bool { return p.Name == name }); i >= 0 {
		return m.Headers[i].Value
	}
	return ""
}

func (e *entry) addHTTP(asked, answered *frame.HTTP) {
	// A mask's brackets are not allowed in a URL.
	e.Request.Method, e.Request.URL = asked.Method, strings.ReplaceAll(asked.URL, secret.Mask, url.PathEscape(secret.Mask))
	e.Request.message = newMessage(asked)
	if u, err := url.Parse(e.Request.URL); err == nil {
		query := u.Query()
		for _, name := range slices.Sorted(maps.Keys(query)) {
			e.Request.Query = append(e.Request.Query, pair{name, query.Get(name)})
		}
	}
	if answered != nil {
		e.Response = response{Status: answered.Status, StatusText: http.StatusText(answered.Status), message: newMessage(answered), Content: e.Response.Content}
		e.Response.Redirect = e.Response.header("Location")
	} else if e.Extra.Outcome != "" {
		e.Response.Status = 0
	}
}

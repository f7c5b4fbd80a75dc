package shipper

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/mcpotel/mcpotel/internal/text"
)

// transport notes how the last request was answered, which the SDK's errors do not tell.
type transport struct {
	base   http.RoundTripper
	user   *url.Userinfo
	status int
	reason string
}

// newTransport uses no proxy: frames go only to the collector that was named.
func newTransport(user *url.Userinfo) *transport {
	return &transport{user: user, base: &http.Transport{
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: time.Minute,
		ExpectContinueTimeout: time.Second,
		IdleConnTimeout:       50 * time.Second,
	}}
}

func (t *transport) client() *http.Client {
	return &http.Client{
		Transport:     t,
		Timeout:       10 * time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if t.user != nil {
		password, _ := t.user.Password()
		req.SetBasicAuth(t.user.Username(), password)
	}
	// A refusal in the middle of an upload would arrive as a broken pipe, not as a 413.
	if req.ContentLength > 256<<10 {
		req.Header.Set("Expect", "100-continue")
	}
	resp, err := t.base.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	t.status, t.reason = resp.StatusCode, ""
	if resp.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10))
		_ = resp.Body.Close()
		resp.Body = io.NopCloser(bytes.NewReader(body))
		var refusal status.Status
		if strings.Contains(resp.Header.Get("Content-Type"), "protobuf") && proto.Unmarshal(body, &refusal) == nil {
			body = []byte(refusal.GetMessage())
		}
		if len(body) > 0 {
			t.reason = ": " + text.Inert(text.Excerpt(string(body)))
		}
	}
	return resp, nil
}

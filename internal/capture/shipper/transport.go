package shipper

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/capture/localca"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
)

// transport notes how the last request was answered, which the SDK's errors do not tell.
type transport struct {
	base      http.RoundTripper
	user      *url.Userinfo
	tokenFile string
	// route is the routing key of the next request.
	route  string
	status int
	reason string
}

// newTransport uses no proxy: frames go only to the collector that was named.
func newTransport(user *url.Userinfo, access Access) (*transport, error) {
	roots, err := localca.Trusting(access.CA)
	return &transport{user: user, tokenFile: access.TokenFile, base: &http.Transport{
		TLSClientConfig:       &tls.Config{RootCAs: roots},
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: time.Minute,
		ExpectContinueTimeout: time.Second,
		IdleConnTimeout:       50 * time.Second,
	}}, err
}

// token reads its file for each request, so that it can be rotated.
func (t *transport) token() (string, error) {
	reader, err := lines.Open(t.tokenFile, lines.Position{})
	if err != nil {
		return "", err
	}
	defer reader.Close()
	token, _ := reader.Next() // an empty file is told of below
	if token = strings.TrimPrefix(token, "Bearer "); token == "" || !httpguts.ValidHeaderFieldValue(token) {
		return "", fmt.Errorf("%s holds no token", t.tokenFile)
	}
	return token, nil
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
	} else if t.tokenFile != "" {
		token, err := t.token()
		if err != nil {
			return nil, errors.Join(err, req.Body.Close())
		}
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if t.route != "" {
		req.Header.Set(framespan.RoutingHeader, t.route)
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

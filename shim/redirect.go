package shim

import "net/http"

func isRedirect(resp *http.Response) bool {
	return resp.StatusCode >= http.StatusMultipleChoices && resp.StatusCode < http.StatusBadRequest
}

// handleRedirect keeps the client inside the proxy where the server redirects to itself.
// It reports whether the server redirects to another.
func (x *exchange) handleRedirect(resp *http.Response) (leavesProxy bool) {
	location := resp.Header.Get("Location")
	if location == "" || !isRedirect(resp) {
		return false
	}
	to, err := x.upstream.Parse(location)
	if err != nil {
		return false
	}
	sameOrigin := x.isSameOrigin(to)

	// After these two, the client sends its message again.
	keepsBody := resp.StatusCode == http.StatusTemporaryRedirect || resp.StatusCode == http.StatusPermanentRedirect
	if sameOrigin && keepsBody && x.capture == captureMessages {
		x.otherPaths.Add(to.Path, struct{}{})
	}
	if x.inReverseProxy() {
		resp.Header.Set("Location", x.throughProxy(location))
	}
	return !sameOrigin
}

// throughProxy returns a reference that takes the client, through the reverse proxy, where ref would
// have taken it without. That is ref itself if it works as it is, or leads to another server.
func (x *exchange) throughProxy(ref string) string {
	meant, err := x.upstream.Parse(ref)
	if err != nil || !x.isSameOrigin(meant) {
		return ref
	}

	reached, err := x.dialled.Parse(ref)
	reachesProxy := err == nil && reached.Host == x.dialled.Host
	if reachesProxy && x.upstreamURL(reached).Path == meant.Path {
		return ref
	}

	meant.Scheme = x.dialled.Scheme
	meant.Host = x.dialled.Host
	meant.User = nil
	return meant.String()
}

package mcpauthprocessor

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
}

func originOf(u *url.URL) string {
	scheme := strings.ToLower(u.Scheme)
	return scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[scheme])
}

// covers reports whether resource is the address or lies above it, which is the most that any client accepts.
func covers(resource, address string) bool {
	r, err := url.Parse(resource)
	a, otherErr := url.Parse(address)
	return err == nil && otherErr == nil && originOf(r) == originOf(a) && strings.HasPrefix(a.Path+"/", strings.TrimSuffix(r.Path, "/")+"/")
}

// isForAnother reports whether no audience of a JWT is the server's URL, or a name that it has accepted before.
func (c *client) isForAnother(x *exchange) bool {
	jwt := x.claims()
	return jwt != nil && len(jwt.Audience) > 0 && !slices.ContainsFunc(jwt.Audience, func(audience string) bool {
		return audience == c.resource || covers(audience, x.request.URL) || slices.ContainsFunc(c.tokens, func(t *token) bool {
			return t.accepted && t.JWT != nil && slices.Equal(t.JWT.Audience, jwt.Audience)
		})
	})
}

// readMetadata checks the resource that protected resource metadata names against the URL that the client used.
func (c *client) readMetadata(x *exchange) {
	doc := gjson.Parse(x.Metadata())
	resource := secret.Address(text.Name(doc.Get("resource").Str))
	if resource == "" {
		return
	}
	x.markStep(attr.StepMetadata)
	x.Attributes().PutStr(attr.AuthResource, resource)
	var servers []string
	for _, server := range doc.Get("authorization_servers").Array() {
		servers = append(servers[:min(len(servers), 7)], secret.Address(text.Name(server.String())))
	}
	spans.PutStrings(x.Attributes(), attr.AuthServers, servers)

	// Metadata at a path of its own is about that endpoint. The root's is about the target.
	target := withoutQuery(x.Target())
	origin, path, _ := strings.Cut(withoutQuery(x.request.URL), "/.well-known/oauth-protected-resource")
	if named, err := url.Parse(resource); strings.Trim(path, "/") != "" {
		target = origin + path
	} else if err == nil && strings.TrimSuffix(target, "/") == origin {
		target = origin + named.Path // the target does not say which path the client uses
	}
	dialled := target
	if proxy, err := url.Parse(x.request.Dialled); err == nil && proxy.Host != "" {
		if u, err := url.Parse(target); err == nil {
			dialled = proxy.Scheme + "://" + proxy.Host + u.Path
		}
	}
	switch c.resource = resource; {
	case covers(resource, dialled):
	case covers(resource, target):
		c.report(x, say(ruleResourceMismatch, "the server's metadata names %s, but the client dialled %s, so it will not log in. Use --https-proxy, with which the client keeps the real URL.", resource, dialled))
	case dialled != target:
		c.report(x, say(ruleResourceMismatch, "the server's metadata names %s, but the client dialled %s, and the server is at %s. Make the two agree on the server, and log in through --https-proxy.", resource, dialled, target))
	default:
		c.report(x, say(ruleResourceMismatch, "the server's metadata names %s, but the client dialled %s, so it will not log in. Give the client that URL, or correct the server's resource.", resource, dialled))
	}
}

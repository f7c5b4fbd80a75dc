package mcplintprocessor

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var (
	ruleTokenDropped = finding.Define(finding.Rule{
		ID:       "auth.token_dropped",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Traits:   finding.Auth,
		Doc:      "A client that had sent a token in its session leaves it out.",
	})
	ruleExpiredAccepted = finding.Define(finding.Rule{
		ID:       "auth.expired_accepted",
		Severity: finding.Warn,
		Since:    mcp.Rev2503,
		Traits:   finding.Auth,
		Doc:      "The server served a JWT that had expired over five minutes before.",
	})
	ruleAudienceAccepted = finding.Define(finding.Rule{
		ID:       "auth.audience_accepted",
		Severity: finding.Info,
		Since:    mcp.Rev2506,
		Traits:   finding.Auth,
		Doc:      "The server served a JWT whose audiences are all URLs of other hosts. One may be its alias.",
	})
	ruleMetadataPointer = finding.Define(finding.Rule{
		ID:       "auth.metadata_pointer",
		Severity: finding.Warn,
		Since:    mcp.Rev2506,
		Until:    mcp.Rev2506,
		Traits:   finding.Auth,
		Doc:      "A Bearer challenge has no `resource_metadata`.",
	})
	ruleNoIssuer = finding.Define(finding.Rule{
		ID:       "auth.no_authorization_server",
		Severity: finding.Warn,
		Traits:   finding.Auth,
		Doc:      "The resource's metadata names no authorization server.",
	})
)

// clockLeeway is the most that servers commonly allow a token past its expiry.
const clockLeeway = 5 * time.Minute

// checkTokens judges what was let through. mcp_auth explains what was refused.
func (c *call) checkTokens() {
	if c.head == nil || c.method != "" && !c.isRequest {
		return
	}
	if isMetadata(c.head) {
		doc := gjson.Parse(c.str(attr.Metadata))
		if strings.Contains(c.head.URL, "/oauth-protected-resource") && doc.Get("resource").Exists() && doc.Get("authorization_servers.0").Type != gjson.String {
			c.say(ruleNoIssuer, "the server's metadata has no authorization_servers, so a client cannot find where to log in")
		}
		return
	}
	// Only a finished handshake tells the server's revision.
	if c.status == http.StatusUnauthorized && c.version != "" {
		challenge := strings.ToLower(strings.Join(c.responseHead().Headers.Values("Www-Authenticate"), ","))
		if strings.Contains(challenge, "bearer") && !strings.Contains(challenge, "resource_metadata") {
			c.say(ruleMetadataPointer, "the server's 401 has no resource_metadata, which a client of %s needs to log in", c.revision)
		}
	}
	i := slices.IndexFunc(c.head.Credentials, func(cred frame.Credential) bool { return cred.Name == "Authorization" })
	switch {
	case c.status/100 != 2:
	case i >= 0:
		if c.authorized.IsZero() && strings.EqualFold(c.head.Credentials[i].Scheme, "Bearer") {
			c.authorized = c.end()
		}
		if jwt := c.head.Credentials[i].JWT; jwt != nil && c.isRequest {
			c.checkAccepted(jwt)
		}
	case c.head.MCPSession != "" && !c.authorized.IsZero() && c.start().After(c.authorized):
		c.say(ruleTokenDropped, "the client sent %s without its token, and the server took the session id for one; every request needs Authorization", c.name())
	}
}

func (c *call) checkAccepted(jwt *frame.JWT) {
	if !jwt.Expires.IsZero() && c.start().Sub(jwt.Expires) > clockLeeway {
		// The shim's clock may be the one that is wrong.
		if date, err := http.ParseTime(c.responseHead().Headers.Get("Date")); err != nil || date.Sub(jwt.Expires) > clockLeeway {
			c.say(ruleExpiredAccepted, "the server served %s with a token that had expired %s before; it must answer 401", c.name(), text.Duration(c.start().Sub(jwt.Expires)))
		}
	}
	if len(jwt.Audience) > 0 && !slices.ContainsFunc(jwt.Audience, func(audience string) bool {
		u, err := url.Parse(audience)
		return err != nil || !strings.HasPrefix(u.Scheme, "http") || strings.EqualFold(u.Hostname(), c.str(attr.ServerAddress))
	}) {
		c.say(ruleAudienceAccepted, "the server served a token for %s; unless that is its own name, it must refuse it", text.Excerpt(jwt.Audience[0]))
	}
}

package mcpauthprocessor

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// verdict is why a request was refused, and what to do.
type verdict struct {
	rule            finding.Rule
	message, sample string
	// group keeps apart the verdicts of one rule on one credential.
	group string
	// overcome is the sentence for a refusal that is routine once the client gets past it.
	overcome string
	needed   []string
}

func say(rule finding.Rule, format string, args ...any) verdict {
	return verdict{rule: rule, message: fmt.Sprintf(format, args...)}
}

// response is what a refusal says.
type response struct {
	fields []string
	fault  error
	// oauth is the challenge that is about OAuth, and others are the schemes of all.
	oauth  *challenge
	others []string
	// code, description and scope are the challenge's, or else those of an OAuth error in the body.
	code, description, scope string
	body                     string
	// arrived is when the client could know of it.
	arrived time.Time
	// now is the time by the server's clock, where that is far from ours.
	now time.Time
}

func readResponse(x *exchange) *response {
	r := &response{now: x.Start(), arrived: x.EndTimestamp().AsTime()}
	_, r.body, _ = strings.Cut(x.ErrorText(), "\n")
	if f, err := frame.Parse(x.HTTPResponse()); err == nil && f.HTTP != nil {
		r.fields, r.arrived = f.HTTP.Headers.Values("Www-Authenticate"), f.Time
		if date, err := http.ParseTime(f.HTTP.Headers.Get("Date")); err == nil && date.Sub(f.Time).Abs() > 5*time.Second {
			r.now = date
		}
	}
	var challenges []challenge
	challenges, r.fault = parseChallenges(r.fields)
	for _, c := range challenges {
		r.others = append(r.others, c.scheme)
	}
	scheme, params := "", map[string]string{}
	if x.credential != nil {
		scheme = x.credential.Scheme
	}
	if r.oauth = oauthChallenge(challenges, scheme); r.oauth != nil {
		params = r.oauth.params
	}
	said := func(name string) string { return cmp.Or(params[name], gjson.Get(r.body, name).Str) }
	r.code, r.description, r.scope = said("error"), said("error_description"), said("scope")
	return r
}

// judge gives the one verdict on a refusal.
func (c *client) judge(x *exchange, r *response) verdict {
	if v, ok := tokenInURL(x); ok && x.HTTPStatus() == http.StatusUnauthorized {
		return v
	}
	var v verdict
	switch {
	case r.fault != nil:
		v = say(ruleMalformed, "the challenge that refused %s is malformed: %s. Clients may not start a login from it; fix the server's WWW-Authenticate.", x.subject(), text.Name(r.fault.Error()))
	case r.code == "use_dpop_nonce":
		v = say(ruleNonce, "the server asked for a DPoP nonce, as is routine; the client sends %s again with it", x.subject())
	case r.code == "invalid_dpop_proof" && x.request.Dialled != "":
		v = say(ruleResourceMismatch, "the DPoP proof signs the proxy's URL, and the server wants its own. Use --https-proxy, with which the client keeps the real URL.")
	case r.code == "insufficient_scope" && x.credential != nil:
		v = c.judgeScope(x, r)
	case x.HTTPStatus() == http.StatusForbidden && r.code != "invalid_token" && (r.oauth == nil || x.credential != nil):
		v = c.judgeForbidden(x, r)
	case x.credential == nil, x.credential.Name != "Authorization" && r.oauth != nil && r.code == "": // such as a project_key
		v = judgeAnonymous(x, r)
	default:
		v = c.judgeCredential(x, r)
	}
	if v.rule == ruleForbidden || v.rule == ruleInvalidToken || v.rule == ruleMissing {
		v.sample = r.body
	}
	return v
}

func tokenInURL(x *exchange) (verdict, bool) {
	for _, c := range x.request.Credentials {
		// An API key in the query is the server's own choice.
		if name := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(c.Name)); c.In == frame.InQuery && (name == "accesstoken" || c.JWT != nil) {
			return say(ruleTokenInURL, "an access token is in the URL, as %s, where logs keep it and MCP forbids it. Send it in the Authorization header, and revoke this one.", c.Name), true
		}
	}
	return verdict{}, false
}

func judgeAnonymous(x *exchange, r *response) verdict {
	if len(r.fields) == 0 {
		return say(ruleMissing, "%s was sent without a credential and got a 401 without WWW-Authenticate, so a client cannot tell how to log in. Have the server send a Bearer challenge.", x.subject())
	}
	v := say(ruleLogin, "%s was sent without a token, and the server asks for a login (%s)", x.subject(), text.Name(strings.Join(r.others, ", ")))
	v.overcome = "the server asked for a login, and the client then got in"
	return v
}

func (c *client) judgeForbidden(x *exchange, r *response) verdict {
	if v, ok := judgeTimes(x, r); ok {
		return v
	}
	look := "the server's own access rules, and its Host and Origin checks"
	if origin := x.request.Headers.Get("Origin"); origin != "" {
		look = "whether the server accepts the Origin " + text.Name(origin) + ", and at its own access rules"
	}
	v := say(ruleForbidden, "%s got a 403 that names no OAuth error, so a new login is unlikely to help. Look at %s.", x.subject(), look)
	if v.group = x.subject(); c.isForAnother(x) {
		v.message += " Note that the token is for " + list(x.claims().Audience) + "."
	}
	return v
}

func judgeTimes(x *exchange, r *response) (verdict, bool) {
	switch jwt := x.claims(); {
	case jwt == nil:
	case !jwt.Expires.IsZero() && !r.now.Before(jwt.Expires):
		return expired(x, "the token expired "+span(r.now.Sub(jwt.Expires))+" before "+x.subject()+" was sent"), true
	case r.now.Before(jwt.NotBefore):
		return say(ruleNotYetValid, "the token was not valid until %s after %s was sent. Wait, or set the clocks of the server and the authorization server right.",
			span(jwt.NotBefore.Sub(r.now)), x.subject()), true
	}
	return verdict{}, false
}

func expired(x *exchange, evidence string) verdict {
	v := say(ruleExpired, "%s. Refresh it, or log in again.", evidence)
	v.overcome = "the token had expired when " + x.subject() + " was sent, and the client then got in with a new one"
	return v
}

// judgeCredential explains a credential that was turned down whole.
func (c *client) judgeCredential(x *exchange, r *response) verdict {
	v, known := judgeTimes(x, r)
	jwt, said := x.claims(), strings.ToLower(cmp.Or(r.description, text.Clip(r.body, 200)))
	switch {
	case known:
	case x.credential.Placeholder:
		v = say(ruleInvalidToken, "the credential in %s is empty, or a variable that nothing filled in. Set it in the client's environment or config.", x.credential.Name)
	case x.credential.Name == "Authorization" && r.oauth != nil && !slices.Contains(r.others, strings.ToLower(x.credential.Scheme)):
		v = say(ruleInvalidToken, "the Authorization header has %s, and the server asks for %s. Send it as `Bearer TOKEN`.", schemeOf(x.credential), text.Name(strings.Join(r.others, " or ")))
	case c.isForAnother(x) && !saysOtherCause(said):
		v = say(ruleAudience, "the token is for %s, but this server is %s; unless that is another name for it, that is the cause. Get a token with resource=%[2]s.",
			list(jwt.Audience), cmp.Or(c.resource, withoutQuery(x.request.URL)))
	case jwt == nil && strings.Contains(said, "expired") && !strings.Contains(said, " or "):
		v = expired(x, "the server says that the token has expired; it is opaque, so that cannot be checked")
	case strings.Contains(said, "audience"):
		v = say(ruleAudience, "the server says that the token's audience is wrong%s. Get a token with resource=%s.", audiencePhrase(jwt), cmp.Or(c.resource, withoutQuery(x.request.URL)))
	case len(r.fields) == 0:
		return say(ruleMissing, "the credential was refused with a 401 without WWW-Authenticate, so why cannot be known, and a client cannot tell how to log in. Have the server send a challenge.")
	case jwt == nil:
		v = say(ruleInvalidToken, "the server refused the credential%s. It is opaque, so whether it has expired, was revoked or is for another audience cannot be known. Get a new one.", r.quote())
		v.overcome = "the server refused an opaque credential, and the client then got in with a new one"
	default:
		v = say(ruleInvalidToken, "the server refused the token%s, though its claims show no cause. It may be revoked, or from an issuer or key that the server does not trust; log in again.", r.quote())
	}
	if len(r.fields) == 0 && x.HTTPStatus() == http.StatusUnauthorized {
		v.message += " The 401 also lacks WWW-Authenticate."
	}
	return v
}

// saysOtherCause keeps an audience that is only an alias from being blamed for what the server has explained.
func saysOtherCause(said string) bool {
	return !strings.Contains(said, "aud") && slices.ContainsFunc([]string{"signature", "revoked", "issuer"}, func(word string) bool { return strings.Contains(said, word) })
}

func audiencePhrase(jwt *frame.JWT) string {
	switch {
	case jwt == nil:
		return "; it is opaque, so that cannot be checked"
	case len(jwt.Audience) == 0:
		return "; it has none"
	default:
		return "; it is " + list(jwt.Audience)
	}
}

func (r *response) quote() string {
	if said := cmp.Or(r.description, r.code); said != "" {
		return ` ("` + text.Excerpt(said) + `")`
	}
	return ""
}

func list(items []string) string { return text.Clip(strings.Join(items, " "), 300) }

// span writes a length of time as a person would say it.
func span(d time.Duration) string {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if d >= 2*unit.size {
			return text.Count(int64(d.Round(unit.size)/unit.size), unit.name)
		}
	}
	return text.Count(int64(d.Round(time.Second)/time.Second), "second")
}

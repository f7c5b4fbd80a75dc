package mcplinkprocessor

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// fault is what is wrong with asking a question. The predicate follows the asker's name.
type fault struct {
	rule      finding.Rule
	predicate string
}

func (e *elicitation) faults(declared modes) (found []fault) {
	if allowed := e.mode == formMode && declared.form || e.mode == urlMode && declared.url; declared.known && !allowed {
		found = append(found, fault{ruleUndeclaredMode, "asked in " + e.mode + " mode, which the client did not declare; check its elicitation capability first"})
	}
	if e.mode != urlMode {
		if secrets := e.names(func(f field) bool { return f.secret }); len(secrets) > 0 {
			found = append(found, fault{ruleSecret, "asked for a secret in a form (" + text.Clip(strings.Join(secrets, ", "), 200) + "), where the client and its model can see it; use URL mode"})
		}
		return found
	}

	u, err := url.Parse(e.url)
	if err != nil || u.Scheme == "" {
		return append(found, fault{ruleURLInsecure, "asked the user to open something that is not a URL"})
	}
	host := text.Name(u.Hostname())
	local := host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
	if u.Scheme != "https" && (u.Scheme != "http" || !local) {
		found = append(found, fault{ruleURLInsecure, "sent the user to " + cmp.Or(host, "a URL") + " with the scheme " + text.Name(u.Scheme) + "; use HTTPS"})
	}
	if where := credentialIn(u); where != "" {
		found = append(found, fault{ruleURLCredentials, "sent the user to " + host + " with a credential in the URL (" + where + "); have the user sign in on the page"})
	}
	return found
}

// credentialParameters leaves out token, key and code, which are as often a harmless nonce.
var credentialParameters = strings.Fields("accesstoken refreshtoken idtoken authtoken sessiontoken apitoken apikey accesskey secretkey clientsecret secret password passwd pwd authorization bearer")

// credentialIn says where a URL holds a credential, or returns "".
func credentialIn(u *url.URL) string {
	if u.User != nil {
		return "before the host"
	}
	for pair := range strings.FieldsFuncSeq(u.RawQuery+"&"+u.Fragment, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(pair, "=")
		// OAuth's state and request parameters are often signed, and look like tokens.
		if value != "" && slices.Contains(credentialParameters, strings.Join(secret.Words(name), "")) || name != "state" && name != "request" && secret.HasToken(value) {
			return "parameter " + text.Excerpt(name)
		}
	}
	return ""
}

var secretRequest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[.:!] *|please )(enter|provide|paste|type|input|what is) (your|the|an?) (\w+ ){0,3}` +
		`(password|passphrase|api key|secret key|private key|token|card number)( (for|to|of)\b|\W*$|[.:?,])`)
})

// aboutSecrets are words that turn a label away from the secret itself.
var aboutSecrets = strings.Fields("of to for the a an which what why name path file id reset forgot change delete revoke rotate save remember use never not no")

func isSecretField(name string, schema gjson.Result) bool {
	kind := schema.Get("type").Str
	if kind == "boolean" || isChoice(schema) {
		return false
	}
	for _, label := range []string{name, schema.Get("title").Str} {
		// A number called token is a count, and one called pin may be a wire.
		words := secret.Words(text.Name(label))
		if secret.IsField(text.Name(label)) && (kind == "string" || !slices.Contains(words, "token") && !slices.Equal(words, []string{"pin"})) {
			return true
		}
	}
	return takesText(schema) && (schema.Get("format").Str == "password" || asksForSecret(schema.Get("description").Str))
}

func isChoice(schema gjson.Result) bool {
	return schema.Get("enum").Exists() || schema.Get("oneOf").Exists() || schema.Get("items").Exists()
}

func takesText(schema gjson.Result) bool {
	return schema.Get("type").Str == "string" && !isChoice(schema)
}

func asksForSecret(sentence string) bool {
	sentence = text.Clip(sentence, text.ExcerptSource)
	// "Your database password" asks for one. "Path to the private key" and "Reset your password?" do not.
	words := secret.Words(sentence)
	isLabel := len(words) <= 5 && secret.IsField(sentence) && !slices.ContainsFunc(words, func(w string) bool { return slices.Contains(aboutSecrets, w) })
	return isLabel || secretRequest().MatchString(sentence)
}

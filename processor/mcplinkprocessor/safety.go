package mcplinkprocessor

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

var (
	ruleUndeclaredMode = finding.Define(finding.Rule{
		ID:       "elicitation.undeclared_mode",
		Severity: finding.Warn,
		Doc:      "The client did not declare that mode.",
	})
	ruleSecret = finding.Define(finding.Rule{
		ID:       "elicitation.secret",
		Severity: finding.Warn,
		Doc: "A form asks for a password, key, token or card, going by its fields' names, titles and " +
			"descriptions, or by the message of a form with one field.",
	})
	ruleURLInsecure = finding.Define(finding.Rule{
		ID:       "elicitation.url_insecure",
		Severity: finding.Warn,
		Doc:      "The URL is not HTTPS, nor HTTP on loopback.",
	})
	ruleURLCredentials = finding.Define(finding.Rule{
		ID:       "elicitation.url_credentials",
		Severity: finding.Warn,
		Doc:      "The URL has a user, a parameter such as `access_token`, or a well-known shape of token.",
	})
)

// maxFieldListSize bounds a list of field names in a finding.
const maxFieldListSize = 200

// faults says what is wrong with asking this of a client that declared these modes.
func (e *elicitation) faults(declared modes) []fault {
	var faults []fault
	if declared.known && !declared.has(e.mode) {
		faults = append(faults, fault{
			rule: ruleUndeclaredMode,
			predicate: "asked in " + e.mode + " mode, which the client did not declare; " +
				"check its elicitation capability first",
		})
	}

	if e.mode == urlMode {
		return append(faults, urlFaults(e.url)...)
	}
	if secretFields := e.secretFields(); len(secretFields) > 0 {
		names := text.Clip(strings.Join(secretFields, ", "), maxFieldListSize)
		faults = append(faults, fault{
			rule: ruleSecret,
			predicate: "asked for a secret in a form (" + names + "), where the client and its model can see it; " +
				"use URL mode",
		})
	}
	return faults
}

// urlFaults says what is wrong with sending the user to a URL.
func urlFaults(rawURL string) []fault {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme == "" {
		return []fault{{rule: ruleURLInsecure, predicate: "asked the user to open something that is not a URL"}}
	}

	var faults []fault
	host := text.Name(u.Hostname())
	isSecure := u.Scheme == "https" || (u.Scheme == "http" && isLocal(host))
	if !isSecure {
		faults = append(faults, fault{
			rule: ruleURLInsecure,
			predicate: "sent the user to " + cmp.Or(host, "a URL") + " with the scheme " + text.Name(u.Scheme) +
				"; use HTTPS",
		})
	}
	if where := findCredential(u); where != "" {
		faults = append(faults, fault{
			rule: ruleURLCredentials,
			predicate: "sent the user to " + host + " with a credential in the URL (" + where + "); " +
				"have the user sign in on the page",
		})
	}
	return faults
}

// isLocal reports whether a browser takes a host to be the user's own machine.
func isLocal(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

// findCredential says where a URL holds a credential, or returns "".
func findCredential(u *url.URL) string {
	if u.User != nil {
		return "before the host"
	}
	for pair := range strings.SplitSeq(u.RawQuery+"&"+u.Fragment, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if isCredential(name, value) {
			return "parameter " + text.Excerpt(name)
		}
	}
	return ""
}

// credentialParameters are in lower case, without separators.
// They leave out token, key and code, which are as often a harmless nonce.
var credentialParameters = []string{
	"accesstoken", "refreshtoken", "idtoken", "authtoken", "sessiontoken", "apitoken",
	"apikey", "accesskey", "secretkey", "clientsecret", "secret",
	"password", "passwd", "pwd", "authorization", "bearer",
}

// isCredential judges a parameter of a URL by its name, and by the shape of its value.
func isCredential(name, value string) bool {
	// OAuth's state and request parameters are often signed, and so look like tokens.
	if value == "" || name == "state" || name == "request" {
		return false
	}
	return slices.Contains(credentialParameters, strings.Join(secret.Words(name), "")) || secret.HasToken(value)
}

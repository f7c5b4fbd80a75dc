package shim

// Some words of a target's URL are known to be secrets, since they came from the environment. They may be as
// plain as "v1", so how a word is masked depends on the text. For https://a.test/v1/hunter2pass:
//
//	in URLs, metadata and errors    each word that follows a /, ? or &    /[redacted]/[redacted]
//	in any text                     the words that look like keys         "v1 refuses [redacted]"

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// minMixedKey is the length from which a word of letters and digits is masked in any text.
const minMixedKey = 8

// urlSecrets are those of one target. The zero value has none.
type urlSecrets struct {
	// inURL matches any of them as a word of a URL. Its groups are the delimiters before and after it.
	inURL *regexp.Regexp
	// inText are those to mask elsewhere too, the longest first.
	inText []string
}

func newURLSecrets(u *url.URL, words []string) urlSecrets {
	var all []string
	for _, word := range slices.Concat(words, credentialsInEnvironment(u)) {
		all = append(all, spellings(word)...)
	}
	if len(all) == 0 {
		return urlSecrets{}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })

	var k urlSecrets
	var patterns []string
	for _, word := range slices.Compact(all) {
		patterns = append(patterns, regexp.QuoteMeta(strings.ToValidUTF8(word, "\uFFFD")))
		// A mask in place of a number would break JSON, and the host stays readable.
		if strings.ContainsFunc(word, unicode.IsLetter) && !strings.Contains(u.Host, word) {
			k.inText = append(k.inText, word)
		}
	}
	k.inURL = regexp.MustCompile(`((?:^|[^/])/|[?&])(?:` + strings.Join(patterns, "|") + `)($|[^\w.~%-]|\.(?:$|[\s"]))`)
	return k
}

// credentialsInEnvironment finds what a shell may have put in a path, as for --target "https://a.test/$API_TOKEN".
func credentialsInEnvironment(u *url.URL) []string {
	var found []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if len(value) >= minCredentialInError && strings.Contains(u.Path, value) && secret.IsName(name) {
			found = append(found, value)
		}
	}
	return found
}

// spellings are the ways in which a client or a server may write a word of a URL.
func spellings(word string) []string {
	decoded, err := url.PathUnescape(word)
	if err != nil {
		decoded = word
	}
	asPath := url.URL{Path: decoded}
	return []string{word, decoded, asPath.EscapedPath(), url.PathEscape(decoded), url.QueryEscape(decoded)}
}

func (k urlSecrets) mask(s string, kind textKind) string {
	if k.inURL == nil {
		return s
	}

	if kind != ordinaryText {
		// Two words in a row share a delimiter, so one pass finds only every other.
		for range 2 {
			s = k.inURL.ReplaceAllString(s, "${1}"+secret.Mask+"${2}")
		}
	}

	for _, word := range k.inText {
		isMixed := len(word) >= minMixedKey && strings.ContainsFunc(word, unicode.IsDigit)
		isLong := len(word) >= minCredential || kind == errorText && len(word) >= minCredentialInError
		if isMixed || isLong {
			s = strings.ReplaceAll(s, word, secret.Mask)
		}
	}
	return s
}

// maskClaims masks the URLs in a token's claims, which name the server as a rule.
func (k urlSecrets) maskClaims(credentials []frame.Credential) {
	for _, c := range credentials {
		if c.JWT == nil {
			continue
		}
		c.JWT.Issuer = k.mask(c.JWT.Issuer, addressText)
		for _, list := range [][]string{c.JWT.Audience, c.JWT.Scopes} {
			for i := range list {
				list[i] = k.mask(list[i], addressText)
			}
		}
	}
}

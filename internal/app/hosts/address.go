package hosts

// A variable in a server's URL often holds its key, and nothing in the filled-in URL shows that. So filling it in
// also notes each word that a variable had a part in. The scheme, host and port are exempt:
//
//	${BASE}/k-${KEY}/mcp  →  https://a.test/v1/k-abc/mcp, with the secrets v1, k-abc and abc

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// urlDelimiters separate the words of a URL's path and query.
const urlDelimiters = "/?&=#"

// Address is a remote server's URL, as its host would fill it in.
type Address struct {
	URL string
	// Origin is all that comes before its path.
	Origin string
	// Secrets are the parts of it that came from the environment.
	Secrets []string
	// Unset are the variables in it that have neither a value nor a default.
	Unset []string
	// IsIncomplete says that a placeholder ahead of the query could not be filled in.
	IsIncomplete bool
}

// span is where a variable's value lies in a URL.
type span struct{ start, end int }

// Address fills in a server's URL. It is empty for a local server.
func (c *Config) Address(s *Server) Address {
	var a Address
	var values []span
	for _, piece := range c.Pieces(s.URL) {
		value, isSet := c.Host.lookUp(piece.Variable)
		if value != "" {
			values = append(values, span{start: len(a.URL), end: len(a.URL) + len(value)})
		}
		if !isSet {
			value = piece.ifUnset
		}

		isUnset := !isSet && piece.Variable != "" && !piece.hasDefault
		if isUnset {
			a.Unset = append(a.Unset, piece.Variable)
		}
		if (isUnset || piece.OnlyHostKnows) && !strings.Contains(a.URL, "?") {
			a.IsIncomplete = true
		}
		a.URL += cmp.Or(value, piece.Text)
	}

	a.Origin = a.URL[:originLength(a.URL)]
	for _, value := range values {
		a.Secrets = append(a.Secrets, wordsAt(a.URL, value)...)
	}
	slices.Sort(a.Secrets)
	a.Secrets = slices.Compact(a.Secrets)
	return a
}

// lookUp returns a variable as the host has it, once it has read its settings.
func (h *Host) lookUp(variable string) (value string, isSet bool) {
	if variable != "" && h.variableFiles != nil {
		for _, file := range h.variableFiles() {
			if found := readSettings(file).member("env").member(variable); found != nil {
				return found.text, true
			}
		}
	}
	return os.LookupEnv(variable)
}

// wordsAt returns the words of a value that lie past the URL's origin, both alone and with the text that they touch.
func wordsAt(url string, value span) []string {
	isDelimiter := func(r rune) bool { return strings.ContainsRune(urlDelimiters, r) }
	start := max(value.start, originLength(url))
	if start >= value.end {
		return nil
	}
	own := url[start:value.end]

	whole := own
	if !isDelimiter(rune(own[0])) {
		whole = url[strings.LastIndexAny(url[:start], urlDelimiters)+1:start] + whole
	}
	if !isDelimiter(rune(own[len(own)-1])) {
		rest := url[value.end:]
		whole += rest[:strings.IndexAny(rest+"/", urlDelimiters)]
	}
	return strings.FieldsFunc(own+"/"+whole, isDelimiter)
}

// originLength is how many bytes of a URL come before its path.
func originLength(url string) int {
	_, afterScheme, _ := strings.Cut(url, "://")
	return len(url) - len(afterScheme) + strings.IndexAny(afterScheme+"/", "/?#")
}

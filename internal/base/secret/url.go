package secret

import (
	"slices"
	"strings"
)

// URL masks user information and the values in the query and fragment of s, all of which is one URL or URI.
func URL(s string) string { return Scrub(scrubURL(s)) }

func scrubURL(url string) string { return maskURL(url, func(string) bool { return true }) }

func maskURL(url string, hides func(parameter string) bool) string {
	rest, scheme := url, ""
	if at := strings.Index(url, "://"); at >= 0 && !strings.ContainsAny(url[:at], "?#") {
		scheme, rest = url[:at+len("://")], url[at+len("://"):]
	}
	// A password may hold any character, but a later @ can also be part of the path.
	authority, _, _ := strings.Cut(rest, "/")
	if scheme == "" {
		authority = ""
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		rest = Mask + rest[at:]
	} else if _, port, _ := strings.Cut(authority, ":"); strings.Trim(port, "0123456789") != "" && strings.Contains(rest, "@") {
		rest = Mask + rest[strings.LastIndex(rest, "@"):]
	}
	at := strings.IndexAny(rest, "?#")
	if at < 0 {
		return scheme + rest
	}
	pairs := strings.Split(rest[at:], "&")
	for i, pair := range pairs {
		if name, _, ok := strings.Cut(pair, "="); ok && hides(strings.TrimLeft(name, "?#")) {
			pairs[i] = name + "=" + Mask
		}
	}
	return scheme + rest[:at] + strings.Join(pairs, "&")
}

// Address is URL for the address of a server, some of which have their key in the path.
func Address(s string) string {
	s = URL(s)
	_, rest, _ := strings.Cut(s, "://")
	_, path, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(s, path) + longRun().ReplaceAllStringFunc(path, maskRandom)
}

// KeysIn returns the parts of a path that Address masks.
func KeysIn(path string) []string {
	return slices.DeleteFunc(longRun().FindAllString(path, -1), func(word string) bool { return maskRandom(word) == word })
}

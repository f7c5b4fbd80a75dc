package secret

// URLs are taken apart by hand. net/url refuses many that people write, such as one with a slash in its password,
// and would not give the rest back as it was spelled.

import (
	"slices"
	"strings"
)

// URL masks the user information, and every value in the query and fragment. All of s is one URL or URI.
func URL(s string) string { return Scrub(maskWholeURL(s)) }

// Address is [URL] for the address of a server. Some have their key in the path, so it masks random words there too.
func Address(s string) string {
	s = URL(s)
	_, afterScheme, _ := strings.Cut(s, "://")
	_, path, _ := strings.Cut(afterScheme, "/")
	return strings.TrimSuffix(s, path) + maskRandomWords(path)
}

// KeysIn returns the parts of a path that [Address] masks.
func KeysIn(path string) []string {
	words := longWord().FindAllString(path, -1)
	return slices.DeleteFunc(words, func(word string) bool { return !looksRandom(word) })
}

// maskWholeURL is maskURL for every parameter.
func maskWholeURL(url string) string { return maskURL(url, anyName) }

// maskURL masks the user information of a URL, and the values of the parameters that hides picks.
func maskURL(url string, hides func(parameter string) bool) string {
	scheme, rest, found := strings.Cut(url, "://")
	// In note:x?next=https://h, the "://" belongs to a parameter.
	if !found || strings.ContainsAny(scheme, "?#") {
		return maskParameters(url, hides)
	}
	return scheme + "://" + maskParameters(maskUserInfo(rest), hides)
}

// maskUserInfo takes what follows the "://" of a URL.
func maskUserInfo(rest string) string {
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		return Mask + rest[at:]
	}

	// An @ after a slash is usually part of the path, as in host:8/@me. But in me:p/ss@host,
	// what follows the colon is no port, so the slash is part of a password.
	_, port, _ := strings.Cut(authority, ":")
	isPort := strings.Trim(port, "0123456789") == ""
	if at := strings.LastIndex(rest, "@"); at >= 0 && !isPort {
		return Mask + rest[at:]
	}
	return rest
}

// maskParameters masks values in the query and the fragment. A bare word in the query is a value without a name.
func maskParameters(url string, hides func(parameter string) bool) string {
	start := strings.IndexAny(url, "?#")
	if start < 0 {
		return url
	}

	pairs := strings.Split(url[start+1:], "&")
	inQuery := url[start] == '?'
	for i, pair := range pairs {
		name, value, hasValue := strings.Cut(pair, "=")
		isBare := !hasValue || value == "=" // Base64 may end in ==
		switch {
		case inQuery && isBare && name != "" && hides(""):
			pairs[i] = Mask
		case hasValue && hides(name):
			pairs[i] = name + "=" + Mask
		}
		inQuery = inQuery && !strings.Contains(pair, "#")
	}
	return url[:start+1] + strings.Join(pairs, "&")
}

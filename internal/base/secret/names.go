package secret

import (
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// harmlessTokens are the words that make "token" mean a position or a piece of text.
var harmlessTokens = strings.Fields("progress page next continuation pagination cursor sync resume search stop start end max min design")

// credentialKinds are the words that make a vaguer one mean a credential.
var credentialKinds = strings.Fields("api access auth authorization secret private")

// Words splits a name such as apiKey or API_KEY into its words, in lower case.
func Words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWords().FindAllString(afterAcronym().ReplaceAllString(name, "$1 $2"), -1), " ")))
}

// IsName reports whether a flag, key or header of this name holds a credential.
func IsName(name string) bool {
	words := Words(name)
	if len(words) == 0 {
		return false
	}
	// Only the last word counts: token-file and max_tokens are no secrets.
	last := words[len(words)-1]
	switch last {
	case "token":
		return len(words) == 1 || !slices.Contains(harmlessTokens, words[len(words)-2])
	case "tokens":
		return len(words) == 1 && strings.HasPrefix(name, "-") || len(words) > 1 && slices.Contains(credentialKinds, words[len(words)-2])
	case "keys", "header":
		return len(words) > 1 && slices.Contains(credentialKinds, words[len(words)-2])
	case "key":
		return len(words) > 1 || strings.HasPrefix(name, "-")
	case "pass", "pwd", "pat", "auth", "authorization", "bearer", "cookie", "credential", "credentials", "jwt", "passphrase", "dsn", "secrets", "passwords":
		return true
	}
	for _, suffix := range []string{"token", "secret", "password", "passwd", "apikey", "accesskey", "secretkey", "privatekey"} {
		if strings.HasSuffix(last, suffix) {
			return true
		}
	}
	return false
}

var secretField = lazy(`(^| )(pass ?(word|phrase|code)|passwd|pwd|secret|credentials?|(api|access|secret|private|ssh|signing|encryption) ?key|` +
	`(credit|debit) card|card (number|no)|cvv|cvc|otp|totp|pin( code)?|(seed|recovery) phrase)$`)

// IsField reports whether a form's field of this name or title asks for a secret. It is stricter
// than IsName, because it accuses: project_key and password_hint ask for none.
func IsField(label string) bool {
	words := strings.Join(Words(label), " ")
	return secretField().MatchString(words) || strings.HasSuffix(words, "token") && IsName(label)
}

// IsExample reports whether a keyword of JSON Schema holds values of what the schema describes.
func IsExample(keyword string) bool {
	return keyword == "default" || keyword == "const" || keyword == "examples"
}

// keyKinds make "key" a credential in a payload, where most keys are those of a table or a cache.
var keyKinds = strings.Fields("api access auth authorization secret private signing encryption license master ssh client app subscription service account session")

var knownKeys = sync.OnceValue(func() *lru.Cache[string, bool] {
	cache, _ := lru.New[string, bool](4096) // fails only for a size below 1
	return cache
})

// IsKey is IsName for a member of a payload, where a mask too many spoils what someone wants to read.
func IsKey(name string) bool {
	if len(name) < 3 || len(name) > 128 {
		return false
	}
	is, known := knownKeys().Get(name)
	if !known {
		words := Words(name)
		is = IsName(name) || IsField(name) && len(words) > 0 && words[0] != "pin"
		if n := len(words); n > 1 && words[n-1] == "key" && name != strings.ToUpper(name) {
			is = slices.Contains(keyKinds, words[n-2])
		}
		knownKeys().Add(strings.Clone(name), is)
	}
	return is
}

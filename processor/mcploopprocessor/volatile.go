package mcploopprocessor

import (
	"strings"

	"github.com/cespare/xxhash/v2"
)

// More random ids than this are a result's content, not its stamp.
const maxNonces = 2

var (
	// volatileKeys name values that differ on every call.
	volatileKeys = setOf("pid ppid process nonce timestamp ts time now duration elapsed took latency uptime " +
		"requestid reqid traceid spanid correlationid chunkid")
	volatileEndings = []string{"_at", "At", "_ms", "Ms", "_seconds", "Seconds", "_time", "Time"}
	timeUnits       = setOf("ns us µs ms s sec secs second seconds millisecond milliseconds")
	// countdowns next to a duration make it progress.
	countdowns = setOf("eta left remaining")

	inToken = func() (table [256]bool) {
		for c := range table {
			table[c] = c >= 0x80 || isDigit(byte(c)) || isLetter(byte(c)) || c == '_' || c == '-' || c == '.'
		}
		return table
	}()
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// steadyDigest digests s without its durations, times, pids and nonces. Every other number counts.
func steadyDigest(s string) digest {
	var sum xxhash.Digest
	sum.Reset()
	var nonces digest
	var previous string
	done, previousEnd, nonceCount, tokens := 0, 0, 0, 0
	for i := 0; i < len(s); i++ {
		if !inToken[s[i]] {
			continue
		}
		start, digits := i, false
		for ; i < len(s) && inToken[s[i]]; i++ {
			digits = digits || isDigit(s[i])
		}
		token, between := s[start:i], s[previousEnd:start]
		assigned := len(between) > 1 || between != " "
		volatile := false
		switch tokens++; {
		case !digits && !assigned:
		case len(between) <= 5 && isVolatileKey(previous) && isValue(between, digits, previous):
			i += clockLength(s[i:])
			volatile = true
		case !digits:
		case isDigit(token[len(token)-1]) && clockLength(s[i:]) > 0 && isHour(token):
			i += clockLength(s[i:])
			volatile = true
		case isEpoch(token) || isDuration(token, s[i:]) && !countdowns[strings.ToLower(previous)]:
			volatile = true
		case isNonce(strings.TrimRight(token, ".")):
			nonces, volatile = nonces.then(digestOf(token)), true
			nonceCount++
		}
		if volatile {
			_, _ = sum.WriteString(s[done:start])
			done = i
		}
		previous, previousEnd = token, i
	}
	_, _ = sum.WriteString(s[done:])
	if nonceCount > maxNonces || nonceCount == tokens {
		return digest(sum.Sum64()).then(nonces)
	}
	return digest(sum.Sum64())
}

func isVolatileKey(word string) bool {
	if len(word) < 2 || len(word) > 24 {
		return false
	}
	for _, ending := range volatileEndings {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	var plain [24]byte
	n := 0
	for _, c := range []byte(word) {
		if isLetter(c) {
			plain[n] = c | 0x20
			n++
		}
	}
	return volatileKeys[string(plain[:n])]
}

// isValue reports whether what stands between a key and a token makes that its value. Only a nonce may lack digits.
func isValue(between string, digits bool, key string) bool {
	return strings.Trim(between, ` :="'\#`) == "" && (digits || strings.EqualFold(key, "nonce"))
}

// isHour reports whether token is the hour of a time, alone or after a date.
func isHour(token string) bool {
	return len(token) <= 2 || len(token) == len("2006-01-02T15") && token[10] == 'T'
}

// clockLength is the length of ":04:05.000Z" at the start of s, or 0.
func clockLength(s string) int {
	if len(s) < 6 || s[0] != ':' || s[3] != ':' || !isDigit(s[1]) || !isDigit(s[2]) || !isDigit(s[4]) || !isDigit(s[5]) {
		return 0
	}
	if len(s) > 7 && (s[6] == '.' || s[6] == ',') && isDigit(s[7]) {
		return len(s) - len(strings.TrimLeft(s[7:], "0123456789"))
	}
	return 6
}

// isEpoch reports whether token is a Unix time from 2017 to 2033, in seconds or finer.
func isEpoch(token string) bool {
	whole, _, _ := strings.Cut(token, ".")
	return len(whole) >= 10 && len(whole)%3 == 1 && len(whole) <= 19 && whole[0] == '1' && whole[1] >= '5' && strings.Trim(whole, "0123456789") == ""
}

func isDuration(token, after string) bool {
	if !isDigit(token[0]) {
		return false
	}
	next := func() (word string) {
		word, after, _ = strings.Cut(strings.TrimPrefix(after[:min(len(after), 32)], " "), " ")
		for i := range len(word) {
			if !inToken[word[i]] || word[i] == '.' {
				return word[:i]
			}
		}
		return word
	}
	unit := strings.TrimRight(strings.TrimLeft(token, "0123456789."), ".")
	if len(unit) > 2 && unit[0] == 'm' && isDigit(unit[1]) { // 1m30s
		unit = strings.TrimLeft(unit[1:], "0123456789.")
	} else if unit == "" {
		unit = next()
	}
	return timeUnits[unit] && !countdowns[next()]
}

// isNonce reports whether token is a UUID or a random number in hex, perhaps after a prefix such as req_ or 0x.
func isNonce(token string) bool {
	token = strings.TrimPrefix(token[strings.LastIndexByte(token, '_')+1:], "0x")
	if len(token) < 8 || len(token) > 36 { // a longer one is a digest of content
		return false
	}
	return strings.Trim(token, "0123456789abcdefABCDEF-") == "" && strings.ContainsAny(token, "abcdefABCDEF")
}

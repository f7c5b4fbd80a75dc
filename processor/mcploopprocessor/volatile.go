package mcploopprocessor

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// More random ids than this are a result's content, not its stamp.
const maxNonces = 2

var (
	// volatileKeys name values that differ on every call.
	volatileKeys = setOf("pid ppid process node nonce timestamp ts time now duration elapsed took latency uptime " +
		"requestid reqid traceid spanid correlationid chunkid")
	volatileEndings = []string{"_at", "At", "_ms", "Ms", "Millis", "_millis", "_seconds", "Seconds", "_time", "Time"}
	timeUnits       = setOf("ns us µs ms s sec secs second seconds millisecond milliseconds min minute minutes")
	// These words make a number progress: the first as a key, and both after it.
	countdowns = []string{"eta", "left", "remaining"}
	measures   = setOf("of to left remaining bytes rows items records")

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
		case len(between) <= 5 && isValue(between, digits, previous) && isVolatileKey(previous) && !isMeasure(s[i:]):
			i += clockLength(s[i:])
			volatile = true
		case !digits:
		case isDigit(token[len(token)-1]) && clockLength(s[i:]) > 0 && isHour(token):
			i += clockLength(s[i:])
			volatile = true
		case isEpoch(token) && !isMeasure(s[i:]) || isDuration(token, s[i:]) && !isCountdown(previous):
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
			return !isCountdown(word)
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
	if key == "node" { // as in (node:4001)
		return between == ":" && digits
	}
	return (digits || len(key) == len("nonce") && strings.EqualFold(key, "nonce")) && strings.Trim(between, ` :="'\#`) == ""
}

func isCountdown(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc(countdowns, func(word string) bool { return strings.HasPrefix(key, word) || strings.Contains(key, "_"+word) })
}

// isMeasure reports whether what follows a number makes it a count, as in "1 of 10".
func isMeasure(after string) bool {
	word, _ := nextWord(after)
	return strings.HasPrefix(after, "/") || measures[word]
}

func nextWord(s string) (word, rest string) {
	s = strings.TrimPrefix(s, " ")
	n := 0
	for n < min(len(s), 16) && (isLetter(s[n]) || s[n] >= 0x80) {
		n++
	}
	return s[:n], s[n:]
}

// isHour reports whether token is the hour of a time, alone or after a date.
func isHour(token string) bool {
	return len(token) <= 2 || len(token) == len("2006-01-02T15") && token[10] == 'T'
}

// clockLength is the length of ":04:05", ":04:05.000" or ":05.000" at the start of s, or 0.
func clockLength(s string) int {
	n := 0
	for n < 6 && len(s) >= n+3 && s[n] == ':' && isDigit(s[n+1]) && isDigit(s[n+2]) {
		n += 3
	}
	if n > 0 && len(s) > n+1 && (s[n] == '.' || s[n] == ',' && n == 6) && isDigit(s[n+1]) {
		return len(s) - len(strings.TrimLeft(s[n+1:], "0123456789"))
	}
	return n / 6 * 6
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
	unit := strings.TrimRight(strings.TrimLeft(token, "0123456789."), ".")
	if len(unit) > 2 && unit[0] == 'm' && isDigit(unit[1]) { // 1m30s
		unit = strings.TrimLeft(unit[1:], "0123456789.")
	} else if unit == "" {
		unit, after = nextWord(after)
	}
	return timeUnits[unit] && !isMeasure(after)
}

// isNonce reports whether token is a UUID, a random number in hex, perhaps after a prefix, or a request's id.
func isNonce(token string) bool {
	if strings.HasPrefix(token, "req_") && len(token) >= 12 {
		return true
	}
	token = strings.TrimPrefix(token[strings.LastIndexByte(token, '_')+1:], "0x")
	if len(token) < 8 || len(token) > 36 { // a longer one is a digest of content
		return false
	}
	return strings.Trim(token, "0123456789abcdefABCDEF-") == "" && strings.ContainsAny(token, "abcdefABCDEF")
}

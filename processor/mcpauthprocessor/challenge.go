package mcpauthprocessor

// WWW-Authenticate is a list of challenges, each a scheme with a list of parameters, and both lists
// are separated by commas (RFC 9110, section 11). What tells them apart is the word after a comma:
// if = follows, it is a parameter of the last challenge, and otherwise it starts a new one.
//
//	Basic realm="a, b", Bearer error=invalid_token, scope="read"
//
// is basic with a realm, and bearer with an error and a scope. In place of parameters, a challenge
// may have one word of base64, which the RFC calls a token68.

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// challenge is one item of WWW-Authenticate. Its scheme and the names of its parameters are in lower case.
type challenge struct {
	scheme, token68 string
	params          map[string]string
}

func (c challenge) isOAuth() bool { return c.scheme == "bearer" || c.scheme == "dpop" }

// oauthChallenge picks the challenge that is about OAuth, or returns nil. Among several,
// it prefers one that names an error, and then one in the scheme that the client sent.
func oauthChallenge(challenges []challenge, sentScheme string) *challenge {
	preferences := []func(challenge) bool{
		func(c challenge) bool { return c.isOAuth() && c.params["error"] != "" },
		func(c challenge) bool { return c.isOAuth() && strings.EqualFold(c.scheme, sentScheme) },
		challenge.isOAuth,
	}
	for _, fits := range preferences {
		if i := slices.IndexFunc(challenges, fits); i >= 0 {
			return &challenges[i]
		}
	}
	return nil
}

// parseChallenges reads the WWW-Authenticate headers of a response.
// With the first error, it also returns what could be read.
func parseChallenges(fields []string) ([]challenge, error) {
	var challenges []challenge
	var firstErr error
	for _, field := range fields {
		p := &parser{rest: field}
		if err := p.parseField(); firstErr == nil {
			firstErr = err
		}
		challenges = append(challenges, p.challenges...)
	}
	if firstErr == nil && len(fields) > 0 && len(challenges) == 0 {
		return nil, errors.New("it is empty")
	}
	return challenges, firstErr
}

// parser reads one header. Its errors are worded to follow "the challenge is malformed: ".
type parser struct {
	// rest is what has not been read yet.
	rest       string
	challenges []challenge
}

func (p *parser) parseField() error {
	for {
		p.take(isSeparator)
		if p.rest == "" {
			return nil
		}
		if err := p.parseItem(); err != nil {
			return err
		}
	}
}

// parseItem reads up to the next comma: a parameter, or a scheme with its first parameter or its token68.
func (p *parser) parseItem() error {
	name := p.take(isTokenChar)
	space := p.take(isBlank)
	if name == "" {
		unexpected, _ := utf8.DecodeRuneInString(p.rest)
		return fmt.Errorf("%q stands where a name should", unexpected)
	}

	if strings.HasPrefix(p.rest, "=") {
		if len(p.challenges) == 0 || p.current().token68 != "" {
			return fmt.Errorf("%s= has no scheme such as Bearer before it", name)
		}
		return p.parseParam(name)
	}

	p.challenges = append(p.challenges, challenge{scheme: strings.ToLower(name), params: map[string]string{}})
	switch {
	case p.atItemEnd():
		return nil
	case space == "":
		return errors.New("no space follows its scheme")
	default:
		return p.parseAfterScheme()
	}
}

func (p *parser) parseAfterScheme() error {
	if token68 := p.takeToken68(); token68 != "" {
		p.current().token68 = token68
		return nil
	}
	name := p.take(isTokenChar)
	p.take(isBlank)
	if name == "" || !strings.HasPrefix(p.rest, "=") {
		return errors.New("what follows its scheme is not name=value")
	}
	return p.parseParam(name)
}

// takeToken68 reads the rest of the item if that is a token68. Otherwise it reads nothing, and returns "".
func (p *parser) takeToken68() string {
	start := p.rest
	token := p.take(isToken68Char)
	padding := p.take(func(c rune) bool { return c == '=' })
	if token == "" || !p.atItemEnd() {
		p.rest = start
		return ""
	}
	return token + padding
}

// parseParam reads from the = that follows a parameter's name.
func (p *parser) parseParam(name string) error {
	name = strings.ToLower(name)
	p.rest = strings.TrimPrefix(p.rest, "=")
	p.take(isBlank)

	params := p.current().params
	if _, twice := params[name]; twice {
		return fmt.Errorf("it has %s twice", name)
	}
	value, err := p.parseValue(name)
	params[name] = value
	if err != nil {
		return err
	}
	if !p.atItemEnd() {
		return fmt.Errorf("no comma follows the value of %s", name)
	}
	return nil
}

func (p *parser) parseValue(name string) (string, error) {
	if strings.HasPrefix(p.rest, `"`) {
		return p.parseQuoted(name)
	}
	// This takes more than the RFC's token, because clients accept a URL without quotes.
	value := p.take(func(c rune) bool { return c != '"' && !isSeparator(c) })
	if value == "" {
		return "", fmt.Errorf("%s has no value", name)
	}
	return value, nil
}

// parseQuoted reads from an opening quote. A backslash escapes any byte.
func (p *parser) parseQuoted(name string) (string, error) {
	var value strings.Builder
	for i := 1; i < len(p.rest); i++ {
		if p.rest[i] == '"' {
			p.rest = p.rest[i+1:]
			return value.String(), nil
		}
		if p.rest[i] == '\\' && i+1 < len(p.rest) {
			i++
		}
		value.WriteByte(p.rest[i])
	}
	return value.String(), fmt.Errorf("the quotes of %s are not closed", name)
}

func (p *parser) current() *challenge { return &p.challenges[len(p.challenges)-1] }

// take reads as long as the characters fit.
func (p *parser) take(fits func(rune) bool) string {
	rest := strings.TrimLeftFunc(p.rest, fits)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

// atItemEnd reports whether only blanks are left before a comma or the end.
func (p *parser) atItemEnd() bool {
	rest := strings.TrimLeftFunc(p.rest, isBlank)
	return rest == "" || rest[0] == ','
}

func isBlank(c rune) bool { return c == ' ' || c == '\t' }

func isSeparator(c rune) bool { return c == ',' || isBlank(c) }

func isTokenChar(c rune) bool { return isAlphanumeric(c) || strings.ContainsRune("!#$%&'*+-.^_`|~", c) }

func isToken68Char(c rune) bool { return isAlphanumeric(c) || strings.ContainsRune("-._~+/", c) }

func isAlphanumeric(c rune) bool {
	return c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
}

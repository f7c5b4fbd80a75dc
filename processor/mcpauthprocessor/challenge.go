package mcpauthprocessor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// challenge is one item of WWW-Authenticate. Its scheme and the names of its parameters are in lower case.
type challenge struct {
	scheme, token68 string
	params          map[string]string
}

// parseChallenges follows RFC 9110, section 11. With an error it also returns what came before the fault.
func parseChallenges(fields []string) (found []challenge, err error) {
	for _, field := range fields {
		p := &parser{rest: field}
		more, fault := p.list()
		if found = append(found, more...); err == nil {
			err = fault
		}
	}
	if err == nil && len(fields) > 0 && len(found) == 0 {
		err = errors.New("it is empty")
	}
	return found, err
}

type parser struct{ rest string }

func isAlphanumeric(c rune) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}
func isTokenChar(c rune) bool   { return isAlphanumeric(c) || strings.ContainsRune("!#$%&'*+-.^_`|~", c) }
func isToken68Char(c rune) bool { return isAlphanumeric(c) || strings.ContainsRune("-._~+/", c) }
func isBlank(c rune) bool       { return c == ' ' || c == '\t' }

func (p *parser) take(fits func(rune) bool) string {
	rest := strings.TrimLeftFunc(p.rest, fits)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) atItemEnd() bool {
	p.take(isBlank)
	return p.rest == "" || p.rest[0] == ','
}

// list relies on this: after a comma, a token that is followed by = is a parameter, and any other starts a challenge.
func (p *parser) list() (found []challenge, err error) {
	for {
		if p.take(func(c rune) bool { return c == ',' || isBlank(c) }); p.rest == "" {
			return found, nil
		}
		name := p.take(isTokenChar)
		spaced := p.take(isBlank) != ""
		switch isParam := strings.HasPrefix(p.rest, "="); {
		case name == "":
			return found, fmt.Errorf("%q stands where a name should", []rune(p.rest)[0])
		case isParam && (len(found) == 0 || found[len(found)-1].token68 != ""):
			return found, fmt.Errorf("%s= has no scheme such as Bearer before it", name)
		case isParam:
			err = p.param(name, found[len(found)-1].params)
		default:
			found = append(found, challenge{scheme: strings.ToLower(name), params: map[string]string{}})
			err = p.afterScheme(&found[len(found)-1], spaced)
		}
		if err != nil {
			return found, err
		}
	}
}

func (p *parser) afterScheme(c *challenge, spaced bool) error {
	if p.atItemEnd() {
		return nil
	}
	if !spaced {
		return errors.New("no space follows its scheme")
	}
	start := *p
	if token := p.take(isToken68Char); token != "" {
		if padding := p.take(func(c rune) bool { return c == '=' }); p.atItemEnd() {
			c.token68 = token + padding
			return nil
		}
	}
	*p = start
	name := p.take(isTokenChar)
	if p.take(isBlank); name == "" || !strings.HasPrefix(p.rest, "=") {
		return errors.New("what follows its scheme is not name=value")
	}
	return p.param(name, c.params)
}

func (p *parser) param(name string, params map[string]string) error {
	name = strings.ToLower(name)
	p.skip("=")
	p.take(isBlank)
	value, err := p.value(name)
	if _, twice := params[name]; twice {
		return fmt.Errorf("it has %s twice", name)
	}
	if params[name] = value; err == nil && !p.atItemEnd() {
		err = fmt.Errorf("no comma follows the value of %s", name)
	}
	return err
}

func (p *parser) value(name string) (string, error) {
	if !p.skip(`"`) {
		// An unquoted URL is not a token, but clients accept it.
		value := p.take(func(c rune) bool { return c != ',' && c != '"' && !isBlank(c) })
		if value == "" {
			return "", fmt.Errorf("%s has no value", name)
		}
		return value, nil
	}
	var value []byte
	for i := 0; i < len(p.rest); i++ {
		if p.rest[i] == '"' {
			p.rest = p.rest[i+1:]
			return string(value), nil
		}
		if p.rest[i] == '\\' && i+1 < len(p.rest) {
			i++
		}
		value = append(value, p.rest[i])
	}
	return string(value), fmt.Errorf("the quotes of %s are not closed", name)
}

// relevant picks the challenge that is about OAuth: one that names an error, else that of the credential's scheme.
func relevant(challenges []challenge, scheme string) *challenge {
	isOAuth := func(c challenge) bool { return c.scheme == "bearer" || c.scheme == "dpop" }
	for _, fits := range []func(challenge) bool{
		func(c challenge) bool { return isOAuth(c) && c.params["error"] != "" },
		func(c challenge) bool { return isOAuth(c) && strings.EqualFold(c.scheme, scheme) },
		isOAuth,
	} {
		if i := slices.IndexFunc(challenges, fits); i >= 0 {
			return &challenges[i]
		}
	}
	return nil
}

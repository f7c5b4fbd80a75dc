// Package filter is the language that picks calls and frames, in every command and in the collector.
package filter

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

// A verdict on each term fits in one word, and so the nesting is bounded too.
const (
	maxTerms = 64
	maxDepth = 64
)

// Expr is a parsed expression.
type Expr struct {
	source string
	terms  []term
	// holds takes the terms that are true.
	holds func(bits) bool
}

// bits has one bit for each term.
type bits uint64

// Error says what is wrong with an expression, and where.
type Error struct {
	Source string
	// Offset is in bytes.
	Offset  int
	Problem string
}

func (e *Error) Error() string {
	return fmt.Sprintf("filter, column %d: %s", utf8.RuneCountInString(e.Source[:e.Offset])+1, e.Problem)
}

// Pointer is the expression, and below it a caret at the place.
func (e *Error) Pointer() string {
	return text.Inert(e.Source) + "\n" + strings.Repeat(" ", utf8.RuneCountInString(text.Inert(e.Source[:e.Offset]))) + "^"
}

type token struct {
	at int
	// text is without its quotes, of which the first opened at plain.
	text  string
	plain int
}

func (t token) is(word string) bool { return t.plain == len(t.text) && strings.EqualFold(t.text, word) }

type parser struct {
	*Expr
	tokens []token
	depth  int
}

// Parse returns nil for a blank expression, and otherwise fails with an *Error.
func Parse(source string) (*Expr, error) {
	p := &parser{Expr: &Expr{source: source}}
	err := p.scan()
	if err != nil || len(p.tokens) == 0 {
		return nil, err
	}
	if p.holds, err = p.alternatives(); err == nil && len(p.tokens) > 0 {
		err = p.fail(p.tokens[0].at, "this ) closes nothing")
	}
	if err != nil {
		return nil, err
	}
	return p.Expr, nil
}

func (e *Expr) String() string { return e.source }

func (e *Expr) fail(at int, format string, args ...any) error {
	return &Error{e.source, at, fmt.Sprintf(format, args...)}
}

// closers are the quotes that a keyboard or a word processor makes.
var closers = map[rune]rune{'"': '"', '\'': '\'', '“': '”', '‘': '’'}

func (p *parser) scan() error {
	var current *token
	var closer rune
	opened, escaped := 0, false
	end := func() {
		if current != nil {
			if current.plain < 0 {
				current.plain = len(current.text)
			}
			p.tokens, current = append(p.tokens, *current), nil
		}
	}
	for i, r := range p.source {
		if closer == 0 && (unicode.IsSpace(r) || r == '(' || r == ')' || r == '\ufeff') {
			if end(); r == '(' || r == ')' {
				p.tokens = append(p.tokens, token{i, string(r), 1})
			}
			continue
		}
		if current == nil {
			current = &token{at: i, plain: -1}
		}
		switch {
		case escaped:
			if escaped = false; r != closer && r != '\\' {
				current.text += `\`
			}
			current.text += string(r)
		case closer != 0 && r == '\\':
			escaped = true
		case closer != 0 && r == closer:
			closer = 0
		case closer == 0 && closers[r] != 0 && current.plain < 0 && (current.text == "" || strings.HasSuffix(current.text, ":")):
			closer, opened, current.plain = closers[r], i, len(current.text)
		default:
			current.text += string(r)
		}
	}
	if end(); closer != 0 {
		return p.fail(opened, "this quote is not closed")
	}
	return nil
}

func (p *parser) at(word string) bool { return len(p.tokens) > 0 && p.tokens[0].is(word) }

func (p *parser) skip(word string) bool {
	found := p.at(word)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

type predicate = func(bits) bool

func (p *parser) alternatives() (predicate, error) {
	var options []predicate
	for more := true; more; more = p.skip("OR") {
		var parts []predicate
		for len(parts) == 0 || p.skip("AND") || len(p.tokens) > 0 && !p.at("OR") && !p.at(")") {
			part, err := p.operand()
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		options = append(options, func(b bits) bool { return !slices.ContainsFunc(parts, func(part predicate) bool { return !part(b) }) })
	}
	return func(b bits) bool {
		return slices.ContainsFunc(options, func(option predicate) bool { return option(b) })
	}, nil
}

func (p *parser) operand() (predicate, error) {
	if len(p.tokens) == 0 {
		return nil, p.fail(len(p.source), "a term is missing at the end")
	}
	first := p.tokens[0]
	p.tokens = p.tokens[1:]
	if p.depth++; p.depth > maxDepth || len(p.terms) == maxTerms {
		return nil, p.fail(first.at, "a filter has at most %d terms, and as many levels", maxTerms)
	}
	defer func() { p.depth-- }()
	switch {
	case first.is("NOT"):
		inner, err := p.operand()
		return func(b bits) bool { return !inner(b) }, err
	case first.is("("):
		inner, err := p.alternatives()
		if err == nil && !p.skip(")") {
			err = p.fail(first.at, "this ( is not closed")
		}
		return inner, err
	case first.is(")"), first.is("OR"), first.is("AND"):
		return nil, p.fail(first.at, "a term is missing before %s", first.text)
	}
	t, err := p.term(first)
	bit := bits(1) << len(p.terms)
	p.terms = append(p.terms, t)
	return func(b bits) bool { return b&bit != 0 }, err
}

// Package sse parses a stream of server-sent events as it passes, in bounded memory.
package sse

import (
	"bytes"
	"strings"
)

// maxField bounds a field's name, an event's type and its id.
const maxField = 1024

// Parser takes a stream in pieces of any size.
type Parser struct {
	// Data gets an event's data in pieces, with a line feed between its lines.
	Data func([]byte)
	// Dispatch ends an event that had any field. Its type is "" for a plain message.
	Dispatch func(eventType, id string)

	name, value   []byte
	inValue       bool
	skipSpace     bool
	afterCR       bool
	notFirst      bool
	eventType, id string
	hasData, open bool
}

// Write never fails.
func (p *Parser) Write(chunk []byte) (int, error) {
	for rest := chunk; len(rest) > 0; {
		if p.afterCR && rest[0] == '\n' {
			p.afterCR, rest = false, rest[1:]
			continue
		}
		end := lineEnd(rest)
		if p.afterCR = false; end < 0 {
			p.add(rest)
			break
		}
		p.add(rest[:end])
		p.endLine()
		p.afterCR, rest = rest[end] == '\r', rest[end+1:]
	}
	return len(chunk), nil
}

// lineEnd looks in steps, so that a stream with only one of the two endings is not searched to its end for each line.
func lineEnd(s []byte) int {
	const step = 512
	for from := 0; from < len(s); from += step {
		part := s[from:min(len(s), from+step)]
		end := bytes.IndexByte(part, '\n')
		if end >= 0 {
			part = part[:end]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return from + cr
		} else if end >= 0 {
			return from + end
		}
	}
	return -1
}

func (p *Parser) add(part []byte) {
	if !p.inValue {
		name, value, found := bytes.Cut(part, []byte(":"))
		if p.name = bounded(p.name, name); !found {
			return
		}
		p.startValue()
		part = value
	}
	if p.skipSpace && len(part) > 0 {
		p.skipSpace, part = false, bytes.TrimPrefix(part, []byte(" "))
	}
	if string(p.name) == "data" {
		p.Data(part)
	} else {
		p.value = bounded(p.value, part)
	}
}

func bounded(to, more []byte) []byte { return append(to, more[:min(len(more), maxField-len(to))]...) }

func (p *Parser) startValue() {
	if !p.notFirst {
		p.name = bytes.TrimPrefix(p.name, []byte("\ufeff"))
	}
	if p.inValue, p.skipSpace = true, true; string(p.name) == "data" {
		if p.hasData {
			p.Data([]byte("\n"))
		}
		p.hasData, p.open = true, true
	}
}

func (p *Parser) endLine() {
	blank := !p.inValue && len(p.name) == 0
	if !p.inValue {
		p.startValue()
	}
	switch value := string(p.value); {
	case string(p.name) == "event":
		p.eventType, p.open = value, true
	case string(p.name) == "id" && !strings.Contains(value, "\x00"):
		p.id, p.open = value, true
	case blank && p.open:
		if p.eventType == "message" {
			p.eventType = ""
		}
		p.Dispatch(p.eventType, p.id)
		p.eventType, p.id, p.hasData, p.open = "", "", false, false
	}
	p.name, p.value, p.inValue, p.notFirst = p.name[:0], p.value[:0], false, true
}

package jsonscan

type state uint8

// strings reads a string, and those that follow it after only a colon or a comma, which is most of a short message.
func (c *Checker) strings(p []byte, i int) int {
	for i = c.stringBody(p, i); i+1 < len(p) && p[i+1] == '"'; i = c.stringBody(p, i+2) {
		switch {
		case c.state == atColon && p[i] == ':':
			c.isKey = false
		case c.state == afterValue && p[i] == ',':
			c.isKey = c.closers[len(c.closers)-1] == '}'
		default:
			return i
		}
		c.state = inString
	}
	return i
}

// step reads b, or changes state and returns false to have b read again.
func (c *Checker) step(b byte) bool {
	switch {
	case c.state == complete:
		c.structure(b)
		return true
	case c.state <= afterHighSurrogate:
		return c.escape(b)
	case c.state == inLiteral:
		if b != c.literal[0] {
			c.state = failed
		} else if c.literal = c.literal[1:]; c.literal == "" {
			c.state = afterValue
		}
		return true
	default:
		return c.number(b)
	}
}

func (c *Checker) structure(b byte) {
	top := len(c.closers) - 1
	switch s := c.state; {
	case b == ' ' || b == '\t':
	case b == '\r' || b == '\n':
		c.awkward = c.awkward || top >= 0
	case (s == afterValue || s == atKeyOrClose || s == atValueOrClose) && b == c.closers[top]:
		c.closers, c.state = c.closers[:top], afterValue
		if top == 0 {
			c.state = complete
		}
	case s == afterValue && b == ',':
		c.state = atValue
		if c.closers[top] == '}' {
			c.state = atKey
		}
	case (s == atKey || s == atKeyOrClose) && b == '"':
		c.state, c.isKey = inString, true
	case s == atColon && b == ':':
		c.state = atValue
	case s == atValue || s == atValueOrClose || s == atStart && (b == '{' || b == '['):
		c.value(b)
	default:
		c.state = failed
	}
}

func (c *Checker) value(b byte) {
	switch b {
	case '{':
		c.closers, c.state = append(c.closers, '}'), atKeyOrClose
	case '[':
		c.closers, c.state = append(c.closers, ']'), atValueOrClose
	case '"':
		c.state, c.isKey = inString, false
	case 't':
		c.state, c.literal = inLiteral, "true"[1:]
	case 'f':
		c.state, c.literal = inLiteral, "false"[1:]
	case 'n':
		c.state, c.literal = inLiteral, "null"[1:]
	case '-':
		c.state = afterMinus
	default:
		c.state = afterMinus
		c.number(b)
	}
	c.depth = max(c.depth, len(c.closers))
}

func (c *Checker) escape(b byte) bool {
	switch {
	case c.state == afterHighSurrogate && b == '\\':
		c.state = inEscape
	case c.state == afterHighSurrogate:
		c.state, c.awkward, c.wantLow = inString, true, false
		return false
	case c.state == inEscape && b == 'u':
		c.state, c.hexLeft, c.unit = inHex, 4, 0
	case c.state == inEscape && shortEscape[b]:
		c.state, c.awkward, c.wantLow = inString, c.awkward || c.wantLow, false
	case c.state == inHex && '0' <= b && b <= '9':
		c.hexDigit(b - '0')
	case c.state == inHex && 'a' <= b|0x20 && b|0x20 <= 'f':
		c.hexDigit(b | 0x20 - 'a' + 10)
	default:
		c.state = failed
	}
	return true
}

func (c *Checker) hexDigit(d byte) {
	c.unit = c.unit<<4 | rune(d)
	if c.hexLeft--; c.hexLeft > 0 {
		return
	}
	if isLow := c.unit&0xfc00 == 0xdc00; isLow != c.wantLow {
		c.awkward = true
	}
	c.state, c.wantLow = inString, c.unit&0xfc00 == 0xd800
	if c.wantLow {
		c.state = afterHighSurrogate
	}
}

func (c *Checker) number(b byte) bool {
	digit := '0' <= b && b <= '9'
	switch s := c.state; {
	case s == afterMinus && b == '0':
		c.state = afterZero
	case digit && (s == afterMinus || s == inInteger):
		c.state = inInteger
	case digit && (s == afterPoint || s == inFraction):
		c.state = inFraction
	case digit && s >= afterE:
		c.state = inExponent
	case b == '.' && (s == afterZero || s == inInteger):
		c.state = afterPoint
	case b|0x20 == 'e' && (s == afterZero || s == inInteger || s == inFraction):
		c.state = afterE
	case (b == '+' || b == '-') && s == afterE:
		c.state = afterSign
	case s == afterZero || s == inInteger || s == inFraction || s == inExponent:
		c.state = afterValue
		return false
	default:
		c.state = failed
	}
	return true
}

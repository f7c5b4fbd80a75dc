package jsonscan

// The checker is a state machine with a stack of closing brackets. All that it knows between two bytes is in the
// Checker, so the input may be split anywhere. {"a":1} takes it through these states:
//
//	atStart  {  atKeyOrClose  "  inString  a"  atColon  :  atValue  1  inInteger  }  afterValue  }  complete
//
// The } appears twice because a number ends only at a byte that is not part of it, which is then read again.
// The inside of a string is not read byte by byte; see strings.go.

// state says what the checker expects next. Ranges of states are tested with < and >, so their order matters.
type state uint8

const (
	// Between tokens.
	atStart state = iota
	atValue
	atValueOrClose
	atKey
	atKeyOrClose
	atColon
	afterValue

	inString

	// In an escape.
	inEscape
	inHex
	afterHighSurrogate

	inLiteral

	// In a number, such as -1.5e+3.
	afterMinus
	afterZero
	inInteger
	afterPoint
	inFraction
	afterE
	afterSign
	inExponent

	// At the end. Space may still follow a complete value.
	complete
	failed
)

func (s state) isBetweenTokens() bool { return s <= afterValue }

func (s state) allowsClose() bool { return s == afterValue || s == atKeyOrClose || s == atValueOrClose }

func (s state) allowsKey() bool { return s == atKey || s == atKeyOrClose }

func (s state) allowsValue() bool { return s == atValue || s == atValueOrClose }

// read returns how much of p it has read. It stops early at the state until, which is complete or failed.
func (c *Checker) read(p []byte, until state) int {
	i := 0
	for i < len(p) && c.state < until {
		switch {
		case c.state == inString:
			i = c.readStrings(p, i)
		case c.state.isBetweenTokens():
			c.readStructure(p[i])
			i++
		default:
			if consumed := c.step(p[i]); consumed {
				i++
			}
		}
	}
	return i
}

// readStrings reads the rest of a string, and returns where it stopped. As a short cut, it goes on to each string
// that follows after only a colon or a comma, as in "a":"b","c", which is most of a short message.
func (c *Checker) readStrings(p []byte, i int) int {
	for {
		i = c.readStringBody(p, i)
		if i+1 >= len(p) || p[i+1] != '"' {
			return i
		}

		switch {
		case c.state == atColon && p[i] == ':':
			c.isKey = false
		case c.state == afterValue && p[i] == ',':
			c.isKey = c.inObject()
		default:
			return i
		}
		c.state = inString
		i += len(`,"`)
	}
}

// step reads a byte in one of the rarer states. If it is not consumed, it must be read again in the new state.
func (c *Checker) step(b byte) (consumed bool) {
	switch c.state {
	case inEscape, inHex, afterHighSurrogate:
		return c.readEscape(b)
	case inLiteral:
		c.readLiteral(b)
		return true
	case complete:
		c.readStructure(b)
		return true
	default:
		return c.readNumber(b)
	}
}

// readStructure reads a byte between tokens: space, punctuation, or the start of a value.
func (c *Checker) readStructure(b byte) {
	s := c.state
	switch {
	case b == ' ' || b == '\t':
	case b == '\r' || b == '\n':
		if len(c.closers) > 0 {
			c.awkward = true
		}
	case s.allowsClose() && b == c.closer():
		c.closeNested()
	case s == afterValue && b == ',':
		if c.inObject() {
			c.state = atKey
		} else {
			c.state = atValue
		}
	case s.allowsKey() && b == '"':
		c.state = inString
		c.isKey = true
	case s == atColon && b == ':':
		c.state = atValue
	case s.allowsValue(), s == atStart && (b == '{' || b == '['):
		c.startValue(b)
	default:
		c.state = failed
	}
}

// closer is the bracket that ends the innermost object or array.
func (c *Checker) closer() byte { return c.closers[len(c.closers)-1] }

func (c *Checker) inObject() bool { return c.closer() == '}' }

func (c *Checker) openNested(closer byte, next state) {
	c.closers = append(c.closers, closer)
	c.depth = max(c.depth, len(c.closers))
	c.state = next
}

func (c *Checker) closeNested() {
	c.closers = c.closers[:len(c.closers)-1]
	if len(c.closers) == 0 {
		c.state = complete
	} else {
		c.state = afterValue
	}
}

// startValue reads the first byte of a value.
func (c *Checker) startValue(b byte) {
	switch b {
	case '{':
		c.openNested('}', atKeyOrClose)
	case '[':
		c.openNested(']', atValueOrClose)
	case '"':
		c.state = inString
		c.isKey = false
	case 't':
		c.startLiteral("true")
	case 'f':
		c.startLiteral("false")
	case 'n':
		c.startLiteral("null")
	case '-':
		c.state = afterMinus
	default:
		// Only a digit is left, and a first digit reads the same with or without a minus before it.
		c.state = afterMinus
		c.readNumber(b)
	}
}

func (c *Checker) startLiteral(word string) {
	c.state = inLiteral
	c.literal = word[1:]
}

func (c *Checker) readLiteral(b byte) {
	if b != c.literal[0] {
		c.state = failed
		return
	}
	c.literal = c.literal[1:]
	if c.literal == "" {
		c.state = afterValue
	}
}

// readNumber does not consume the byte that follows a number.
func (c *Checker) readNumber(b byte) (consumed bool) {
	s := c.state
	if isDigit(b) && s != afterZero { // no digit may follow a leading zero
		c.state = s.afterDigit(b)
		return true
	}

	afterInteger := s == afterZero || s == inInteger
	afterMantissa := afterInteger || s == inFraction
	switch {
	case b == '.' && afterInteger:
		c.state = afterPoint
	case (b == 'e' || b == 'E') && afterMantissa:
		c.state = afterE
	case (b == '+' || b == '-') && s == afterE:
		c.state = afterSign
	case afterMantissa || s == inExponent:
		c.state = afterValue
		return false
	default:
		c.state = failed
	}
	return true
}

// afterDigit is the state to which a digit leads from a state in a number.
func (s state) afterDigit(digit byte) state {
	switch {
	case s == afterMinus && digit == '0':
		return afterZero
	case s == afterMinus || s == inInteger:
		return inInteger
	case s == afterPoint || s == inFraction:
		return inFraction
	default:
		return inExponent
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

package jsonscan

// Each of these functions takes the index at which something starts in s, and returns the index after it.

func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' {
		i++
	}
	return i
}

// skipString returns len(s) if no sound string starts at i.
func skipString(s string, i int) int {
	if i >= len(s) || s[i] != '"' {
		return len(s)
	}

	var c Checker
	for i < len(s) {
		// s[i] is the opening quote or, later, the u of an escape. Hex digits pass as plain text.
		c.state = inString
		i = c.readStringBody(bytesOf(s), i+1)
		if c.state == afterValue {
			return i
		}
		if c.state != inEscape {
			break
		}
	}
	return len(s)
}

// skipValue only counts brackets, and checks nothing. It returns i if no value starts there.
func skipValue(s string, i int) int {
	depth := 0
	for i < len(s) {
		switch s[i] {
		case '"':
			i = skipString(s, i)
			if depth == 0 {
				return i
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i // the bracket is the parent's, and ends a number or a literal
			}
			depth--
			if depth == 0 {
				return i + 1
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
		i++
	}
	return i
}

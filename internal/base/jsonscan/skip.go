package jsonscan

func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' {
		i++
	}
	return i
}

// skipString returns the place after the string at i, or len(s) if there is no sound one.
func skipString(s string, i int) int {
	if i >= len(s) || s[i] != '"' {
		return len(s)
	}
	for c := (Checker{}); i < len(s); {
		c.state = inString
		if i = c.stringBody(bytesOf(s), i+1); c.state == afterValue {
			return i
		} else if c.state != inEscape {
			break
		}
	}
	return len(s)
}

func skipValue(s string, i int) int {
	for depth := 0; i < len(s); {
		switch s[i] {
		case '"':
			if i = skipString(s, i); depth == 0 {
				return i
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return i + 1 + depth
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

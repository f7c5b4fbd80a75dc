package frame

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Append appends f to dst as one line, without the newline.
func Append(dst []byte, f *Frame) []byte { return new(Encoder).Append(dst, f) }

// Encoder formats a time once for all the frames that share it, as those of one read do.
type Encoder struct {
	time      time.Time
	formatted []byte
}

// Append is as the function of that name.
func (e *Encoder) Append(dst []byte, f *Frame) []byte {
	if e.formatted == nil || !f.Time.Equal(e.time) {
		e.time, e.formatted = f.Time, f.Time.UTC().AppendFormat(e.formatted[:0], time.RFC3339Nano)
	}
	dst = append(dst, '{')
	if f.Kind == Start {
		dst = append(dst, `"format":"`+Format+`","version":`...)
		dst = append(strconv.AppendInt(dst, Version, 10), ',')
	}
	dst = append(append(dst, `"session":"`...), f.Session...)
	dst = strconv.AppendInt(append(dst, `","seq":`...), f.Seq, 10)
	dst = append(append(dst, `,"time":"`...), e.formatted...)
	if f.Kind == Message {
		dst = append(dst, `","kind":"`+Message+`"`...)
	} else {
		dst = appendString(append(dst, `","kind":`...), string(f.Kind))
	}
	if f.Refused != "" {
		dst = appendString(append(dst, `,"refused":`...), f.Refused)
	}
	if f.Exchange != 0 {
		dst = appendExchange(dst, f)
	}
	if f.Redacted {
		dst = append(dst, `,"redacted":true`...)
	}
	switch f.Kind {
	case Omitted:
		dst = strconv.AppendInt(append(dst, `,"through":`...), f.Through, 10)
	case Request, Response, Event, Close:
		dst = appendMembers(dst, f.HTTP)
	case Start:
		dst = appendMembers(dst, f.Header)
	case End:
		dst = appendMembers(dst, f.Exit)
	case Message:
		dst = append(append(append(dst, `,"dir":"`...), f.Dir...), '"')
		dst = appendBody(dst, f)
	case Stderr, Body:
		dst = appendBody(dst, f)
	}
	return append(dst, '}')
}

func appendExchange(dst []byte, f *Frame) []byte {
	dst = strconv.AppendInt(append(dst, `,"exchange":`...), f.Exchange, 10)
	if f.EventID != "" {
		dst = appendString(append(dst, `,"event_id":`...), strings.ToValidUTF8(f.EventID, "\ufffd"))
	}
	if f.Decoded {
		dst = append(dst, `,"decoded":true`...)
	}
	return dst
}

func appendMembers(dst []byte, v any) []byte {
	var object strings.Builder
	enc := json.NewEncoder(&object)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil || object.Len() <= len("{}\n") {
		return dst // only a time past the year 9999 fails
	}
	return append(append(dst, ','), object.String()[1:object.Len()-len("}\n")]...)
}

func appendBody(dst []byte, f *Frame) []byte {
	if f.EOL != "\n" {
		dst = appendString(append(dst, `,"eol":`...), f.EOL)
	}
	body := f.Body
	if f.Cut {
		dst = strconv.AppendInt(append(dst, `,"cut":true,"size":`...), f.Size, 10)
		dst = appendString(append(dst, `,"tail":`...), strings.ToValidUTF8(f.Tail, "\ufffd"))
		body = withoutSplitRune(body)
	}
	if f.Embedded {
		return append(append(dst, `,"message":`...), body...)
	}
	if utf8.ValidString(body) {
		// Escapes can grow text sixfold. Falling back to base64 bounds the size of a line.
		text := appendString(append(dst, `,"text":`...), body)
		if len(text)-len(dst) <= len(body)/3*4+64<<10 {
			return text
		}
	}
	dst = base64.StdEncoding.AppendEncode(append(dst, `,"base64":"`...), []byte(body))
	return append(dst, '"')
}

// withoutSplitRune drops the part of a character that a cut left at the end of s.
func withoutSplitRune(s string) string {
	for i := len(s) - 1; i >= 0 && i > len(s)-utf8.UTFMax; i-- {
		if utf8.RuneStart(s[i]) && !utf8.FullRuneInString(s[i:]) {
			return s[:i]
		}
	}
	return s
}

// appendString also escapes what some line readers take for a line break.
func appendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	done := 0
	for i, r := range s {
		if r >= ' ' && r != '"' && r != '\\' && r != 0x85 && r != 0x2028 && r != 0x2029 {
			continue
		}
		dst = append(append(dst, s[done:i]...), '\\')
		done = i + utf8.RuneLen(r)
		if at := strings.IndexRune("\"\\\n\r\t", r); at >= 0 {
			dst = append(dst, `"\nrt`[at])
		} else {
			dst = append(dst, 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		}
	}
	return append(append(dst, s[done:]...), '"')
}

package redact

import (
	"net"
	"reflect"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Entries scrubs frames in place, and writes the line of each changed one anew.
func (s *Scrubber) Entries(batch []recording.Entry) {
	for i := range batch {
		if e := &batch[i]; e.IsFrame() && s.Frame(&e.Frame, BodyOf(batch[i:])) {
			e.Line = string(frame.Append(nil, &e.Frame))
		}
	}
}

// BodyOf returns the message of the request whose head is the first of the entries, if it is among them.
func BodyOf(entries []recording.Entry) string {
	if head := &entries[0].Frame; head.Kind == frame.Request {
		if at := slices.IndexFunc(entries[1:], func(next recording.Entry) bool {
			return next.Frame.Exchange == head.Exchange && next.Frame.Session == head.Session
		}); at >= 0 && entries[1+at].Frame.Dir == frame.ToServer {
			return entries[1+at].Frame.Body
		}
	}
	return ""
}

// Frame scrubs f, marks it if that changed it, and reports whether it did. For a request, message is its body, if that is known.
func (s *Scrubber) Frame(f *frame.Frame, message string) (changed bool) {
	switch {
	case s == nil:
	case f.Header != nil:
		header := s.header(*f.Header)
		changed, f.Header = !reflect.DeepEqual(header, *f.Header), &header
	case f.Exit != nil:
		exit := *f.Exit
		exit.Error = s.Text(exit.Error)
		changed, f.Exit = exit != *f.Exit, &exit
	case f.HTTP != nil:
		head := s.head(*f.HTTP, message)
		changed, f.HTTP = !reflect.DeepEqual(head, *f.HTTP), &head
	default:
		body, tail := s.line(f), s.Message(f.Tail)
		if changed = body != f.Body || tail != f.Tail; changed && f.Embedded {
			check := jsonscan.Check(body)
			f.Embedded = frame.Embeddable(body, &check)
		}
		f.Body, f.Tail = body, tail
	}
	f.Redacted = f.Redacted || changed
	return changed
}

// line also hides a private key that a log spreads over many lines.
func (s *Scrubber) line(f *frame.Frame) string {
	if f.Embedded {
		return s.Message(f.Body)
	}
	block := s.inKey[f.Session]
	isKey := block.Holds(f.Body)
	if delete(s.inKey, f.Session); block {
		s.inKey[strings.Clone(f.Session)] = block
	}
	if isKey {
		return secret.Mask
	}
	return s.Message(f.Body)
}

func (s *Scrubber) header(h frame.Header) frame.Header {
	h.Scrubbed, h.Label, h.Run = true, s.Label(h.Label), s.Label(h.Run)
	h.Command, h.Target, h.Cwd = slices.Clone(h.Command), s.Sentence(h.Target), s.Sentence(h.Cwd)
	for i, word := range h.Command {
		if s.rules.Machine {
			word = withoutFolder(word)
		}
		h.Command[i] = s.Sentence(word)
	}
	if s.rules.Machine {
		h.Cwd, h.Client.PID = "", 0
	}
	return h
}

// File is a recording's path or, where this machine is hidden, its name.
func (s *Scrubber) File(path string) string {
	if s == nil || !s.rules.Machine {
		return path
	}
	return s.Name(withoutFolder("/" + path))
}

// withoutFolder keeps only the last part of an absolute path, on whichever system it was written.
func withoutFolder(word string) string {
	flag, path, isFlag := strings.Cut(word, "=")
	if isFlag && strings.HasPrefix(flag, "-") {
		return flag + "=" + withoutFolder(path)
	}
	if strings.HasPrefix(word, "/") || strings.HasPrefix(word, `\\`) || len(word) > 2 && word[1] == ':' && strings.ContainsRune(`/\`, rune(word[2])) {
		trimmed := strings.TrimRight(word, `/\`)
		return trimmed[strings.LastIndexAny(trimmed, `/\`)+1:]
	}
	return word
}

func (s *Scrubber) head(h frame.HTTP, message string) frame.HTTP {
	scrubbed := ""
	h.Headers = h.Headers.Clone()
	for name, values := range h.Headers {
		mirrored := strings.HasPrefix(name, "Mcp-Param-")
		if (mirrored || name == "Mcp-Name") && scrubbed == "" {
			scrubbed = s.Message(message)
		}
		for i, value := range values {
			switch said, _ := mcp.DecodeHeader(value); {
			case !mirrored && name != "Mcp-Name":
				values[i] = s.Sentence(value)
			// Without its message, nothing says which argument a header repeats.
			case mirrored && (message == "" || s.isUserKey(strings.TrimPrefix(name, "Mcp-Param-"))), s.Text(said) != said,
				strings.Count(scrubbed, said) < strings.Count(message, said):
				values[i] = secret.Mask
			}
		}
	}
	h.URL, h.Dialled, h.Error = s.Sentence(h.URL), s.Sentence(h.Dialled), s.Sentence(h.Error)
	if ip := net.ParseIP(h.Address); s.rules.Machine && ip != nil && !ip.IsLoopback() {
		h.Address = "client-" + ids.Short(h.Address)[:3] // enough to tell clients apart, and too little to find one
	}
	return h
}

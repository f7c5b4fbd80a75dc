package frame

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
)

// maxSeq is the largest integer that every JSON reader keeps exact.
const maxSeq = 1<<53 - 1

// VersionError reports a recording in a later format than this build reads.
type VersionError struct{ Version int64 }

func (e *VersionError) Error() string {
	return fmt.Sprintf("this recording has format version %d, and this mcpotel reads up to version %d; upgrade mcpotel", e.Version, Version)
}

// CheckVersion returns a *VersionError if line starts a session in a later format.
func CheckVersion(line string) error {
	if v := gjson.Get(line, "version").Int(); v > Version && gjson.Get(line, "format").Str == Format {
		return &VersionError{v}
	}
	return nil
}

// Parse reads one line of a recording. The frame's strings may share memory with line.
func Parse(line string) (Frame, error) {
	check := jsonscan.Check(line)
	switch {
	case check.Failed() || strings.IndexByte(line, '\n') >= 0:
		return Frame{}, errors.New("not JSON")
	case !check.Complete():
		return Frame{}, errors.New("cut short")
	case !check.ASCII() && !utf8.ValidString(line):
		return Frame{}, errors.New("not UTF-8")
	}

	f := Frame{EOL: "\n"}
	var hasBody, hasVersion bool
	for key, value := range jsonscan.Members(line) {
		switch key {
		case "version":
			hasVersion = true
		case "session":
			f.Session = value.Str
		case "seq":
			f.Seq, _ = strconv.ParseInt(value.Raw, 10, 64) // validate reports it
		case "time":
			f.Time, _ = time.Parse(time.RFC3339Nano, value.Str) // validate reports it
		case "kind":
			f.Kind = Kind(value.Str)
		case "dir":
			f.Dir = Direction(value.Str)
		case "eol":
			f.EOL = value.Str
		case "cut":
			f.Cut = value.Bool()
		case "size":
			f.Size = value.Int()
		case "tail":
			f.Tail = value.Str
		case "refused":
			f.Refused = value.Str
		case "through":
			f.Through = value.Int()
		case "exchange":
			f.Exchange = value.Int()
		case "event_id":
			f.EventID = value.Str
		case "decoded":
			f.Decoded = value.Bool()
		case "redacted":
			f.Redacted = value.Bool()
		case "message":
			f.Body, f.Embedded, hasBody = value.Raw, true, true
		case "text":
			f.Body, hasBody = value.Str, value.Type == gjson.String
		case "base64":
			body, err := base64.StdEncoding.DecodeString(value.Str)
			f.Body, hasBody = string(body), err == nil && value.Type == gjson.String
		}
	}
	if hasVersion {
		if err := CheckVersion(line); err != nil {
			return Frame{}, err
		}
	}
	if err := f.validate(hasBody); err != nil {
		return Frame{}, err
	}
	return f, f.parseDetails(line)
}

func (f *Frame) validate(hasBody bool) error {
	var member string
	switch {
	case !ValidSession(f.Session):
		member = "session"
	case f.Seq < 1 || f.Seq > maxSeq:
		member = "seq"
	case f.Time.Year() < 1970 || f.Time.Year() > 2261: // what a span's timestamp can hold
		member = "time"
	case f.Through > maxSeq || f.Through != 0 && f.Kind != Omitted:
		member = "through"
	case f.Kind == "":
		member = "kind"
	case f.Kind == Message && f.Dir != ToServer && f.Dir != ToClient:
		member = "dir"
	case (f.Kind == Message || f.Kind == Stderr || f.Kind == Body) && !hasBody:
		member = "message, text or base64"
	default:
		return nil
	}
	return fmt.Errorf("no valid %s", member)
}

func (f *Frame) parseDetails(line string) error {
	var details any
	switch f.Kind {
	case Start:
		f.Header = new(Header)
		defer func() { f.Header.Label = cmp.Or(f.Header.Label, UnknownLabel) }()
		details = f.Header
	case End:
		f.Exit = new(Exit)
		details = f.Exit
	case Request, Response, Event, Close:
		f.HTTP = new(HTTP)
		details = f.HTTP
	default:
		return nil
	}
	if err := json.Unmarshal([]byte(line), details); err != nil {
		return fmt.Errorf("not a valid %s frame: %w", f.Kind, err)
	}
	return nil
}

package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/ids"
	"github.com/mcpotel/mcpotel/internal/base/jsonscan"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// A batch ends after about this much of the file.
const batchBytes = 1 << 20

// Reader makes the spans of one transcript. It outlives the reading of a file that grows.
type Reader struct {
	// Damaged, if set, hears of each line that cannot be read.
	Damaged func(file string, line int64, why string)

	history *History
	number  int32
	id      Identity
	decoder decoder

	file, session, project string
	run                    run.Key
	// metered says that the format counts tokens.
	metered bool

	out *spans.Batch
	// now is the line being read. One without a time has that of the line before.
	now moment

	agents []*agent
	open   map[key]*toolCall
	// early holds results that came before their calls.
	early      map[key]*result
	tally      finding.Tally
	unreadable int64
}

type moment struct {
	time time.Time
	line int64
}

func (m moment) lines() finding.Lines { return finding.Lines{First: m.line, Last: m.line} }

// NewReader starts on the transcript of that name, which Recognise found to be id.
func (h *History) NewReader(name string, id Identity) *Reader {
	h.files++
	name = strings.ToValidUTF8(name, "\ufffd")
	r := &Reader{history: h, number: h.files, id: id, file: name, out: spans.NewBatch(), open: map[key]*toolCall{}, early: map[key]*result{}}
	if r.now.time = id.Start; id.Start.IsZero() {
		r.now.time = time.Unix(0, 0)
	}
	stem, _, _ := strings.Cut(filepath.Base(name), ".")
	r.session = ids.Short(id.Agent, id.Conversation, stem)
	r.tally.Scope = r.session
	r.setConversation(cmp.Or(id.Conversation, stem))
	r.decoder = id.format.newDecoder(r)
	return r
}

func (r *Reader) setConversation(id string) {
	r.id.Conversation, r.run = text.Name(id), run.OfConversation(id)
}

// Read hands use the spans of the lines that there are so far.
func (r *Reader) Read(reader *lines.Reader, use func(ptrace.Traces) error) error {
	return r.readTo(math.MaxInt64, reader, use)
}

func (r *Reader) readTo(offset int64, reader *lines.Reader, use func(ptrace.Traces) error) error {
	for from := reader.Offset; reader.Offset < offset; {
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return reader.Blame(err)
		}
		r.now.line = reader.Line
		if r.take(line); reader.Offset-from >= batchBytes {
			if err := r.emit(use); err != nil {
				return err
			}
			from = reader.Offset
		}
	}
	r.decoder.flush()
	return r.emit(use)
}

func (r *Reader) emit(use func(ptrace.Traces) error) error {
	if td := r.out.Take(); td.ResourceSpans().Len() > 0 {
		return use(td)
	}
	return nil
}

func (r *Reader) take(line string) {
	switch check := jsonscan.Check(line); {
	case check.Failed():
		r.damaged("not JSON")
	case !check.Complete():
		r.damaged("cut short")
	case line[0] != '{':
		r.damaged("not a JSON object")
	default:
		r.decoder.decode(gjson.Parse(line))
	}
}

func (r *Reader) setTime(stamp gjson.Result) {
	if at := timeOf(stamp); !at.IsZero() {
		r.now.time = at
	}
}

func (r *Reader) damaged(why string) {
	if r.Damaged != nil {
		r.Damaged(r.file, r.now.line, why)
	}
	r.unreadable++
	r.tally.Unreadable(r.unreadable, r.now.lines(), why).Attach(r.note(attr.KindUnreadable, "unreadable line", r.now))
}

// Pause ends the turns of a transcript that has gone quiet. A call that may still be running stays open.
func (r *Reader) Pause(use func(ptrace.Traces) error) error {
	r.closeCalls(false)
	r.closeTurns()
	return r.emit(use)
}

// Close ends the transcript. The calls that may still be running wait for the History's Close.
func (r *Reader) Close(use func(ptrace.Traces) error) error {
	if r.closeCalls(false); len(r.open) > 0 {
		r.history.ended = append(r.history.ended, r)
	}
	for _, c := range r.open {
		c.response.turn.used = true
	}
	r.closeOrphans()
	r.closeTurns()
	spans.PutTrue(r.note(attr.KindEnd, "transcript end", r.now).Attributes(), attr.Metered, r.metered)
	return r.emit(use)
}

// warnOfReplay says that the history which a fork repeats could not be told from its own.
func (r *Reader) warnOfReplay(parent string) {
	message := fmt.Sprintf("this fork repeats the history of %s, which is not among the inputs, so its totals include that history", text.Name(parent))
	finding.Partial.Once(r.session+"fork", "", r.now.lines(), message).Attach(r.note(attr.KindStart, "fork", r.now))
}

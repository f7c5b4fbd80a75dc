package timeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// ANSI styles.
const (
	plain  = ""
	dim    = "2"
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// maxPayload is how much of a message the text form prints.
const maxPayload = 16 << 10

// Printer writes rows for a person. Its columns only ever widen, so it suits a stream too.
type Printer struct {
	Out    io.Writer
	View   View
	Colour bool
	// Whole prints payloads of any length.
	Whole bool

	widths [3]int // of the server, the id and the name
	day    string
	phases map[string]string
}

func (p *Printer) paint(style, s string) string {
	if s = text.Inert(s); !p.Colour || style == plain || strings.TrimSpace(s) == "" {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

// cell pads outside the colour, by what the escaped text takes up.
func (p *Printer) cell(style, s string, width int) string {
	return p.paint(style, s) + strings.Repeat(" ", max(0, width-displayWidth(text.Inert(s)))+2)
}

// displayWidth is text.Width with a short cut for ASCII, which nearly every cell of a long timeline is.
func displayWidth(s string) int {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return text.Width(s)
		}
	}
	return len(s)
}

// Print writes rows.
func (p *Printer) Print(rows []*Row) error {
	for _, row := range rows {
		for i, s := range []string{row.Server, row.ID, row.what()} {
			limit, least := []int{24, 8, 44}[i], []int{6, 2, 24}[i]
			p.widths[i] = max(p.widths[i], least, min(limit, displayWidth(s)))
		}
	}
	for _, row := range rows {
		var b strings.Builder
		p.heading(&b, row)
		if p.View == Elicitations {
			p.ledgerEntry(&b, row)
		} else {
			p.line(&b, row)
		}
		p.details(&b, row)
		if _, err := io.WriteString(p.Out, b.String()); err != nil {
			return err
		}
	}
	return nil
}

// heading writes the columns' names at first, and the date whenever it changes.
func (p *Printer) heading(b *strings.Builder, row *Row) {
	day := row.Time.Local().Format(time.DateOnly)
	if p.day == "" && p.View != Elicitations {
		p.phases = map[string]string{}
		b.WriteString(p.paint(dim, fmt.Sprintf("%-12s  %-*s  %-10s  %-3s  %-*s  %-*s  %-*s  %s",
			day, p.widths[0], "SERVER", "PHASE", "DIR", p.widths[1], "ID", p.widths[2], "WHAT", p.statusWidth(), "STATUS", "TOOK")) + "\n")
	} else if day != p.day {
		b.WriteString(p.paint(dim, day) + "\n")
	}
	p.day = day
}

func (p *Printer) statusWidth() int {
	if p.View == Frames {
		return len(attr.InputRequired)
	}
	return len(attr.Unanswered)
}

func (p *Printer) start(row *Row) string {
	return p.cell(dim, row.Time.Local().Format("15:04:05.000"), 0) + p.cell(cyan, row.Server, p.widths[0])
}

func (p *Printer) line(b *strings.Builder, row *Row) {
	phase, dialogue := row.Phase, fmt.Sprint(row.Session, row.Client)
	if phase == p.phases[dialogue] {
		phase = ""
	}
	if p.phases[dialogue] = row.Phase; row.Phase == phaseClose {
		delete(p.phases, dialogue)
	}
	arrow := map[string]string{string(frame.ToServer): "C→S", string(frame.ToClient): "C←S"}[row.Direction]
	line := p.start(row) + p.cell(bold, phase, 10) + p.cell(plain, arrow, 3) + p.cell(dim, row.ID, p.widths[1])

	switch kind := row.Kind; {
	case strings.HasPrefix(kind, httpPrefix):
		line += p.paint(dim, fmt.Sprintf("#%d %s", row.HTTPExchange, row.Text))
	case kind == attr.KindStart:
		line += p.paint(dim, strings.TrimSuffix("started: "+row.Text, ": "))
	case kind == attr.KindEnd:
		line += p.paint(dim, cmp.Or(row.Text, "nothing more is recorded"))
	case kind == attr.KindStderr, kind == attr.KindNoise, kind == attr.KindUnreadable, kind == kindBlank:
		line += p.paint(dim, strings.TrimSuffix(row.Kind+": "+row.Text, ": "))
	default:
		duration := ""
		if row.Duration != nil {
			duration = text.Millis(*row.Duration)
		}
		line += p.cell(plain, row.what(), p.widths[2]) + p.cell(statusStyle(row.Status), row.Status, p.statusWidth()) + p.cell(plain, duration, 6) + p.paint(dim, row.Remarks())
	}
	b.WriteString(strings.TrimRight(line, " ") + "\n")
}

func (r *Row) what() string {
	if r.Kind == kindResponse {
		return strings.TrimSuffix("reply to "+r.Name, " to ")
	}
	return cmp.Or(r.Name, r.Kind)
}

func statusStyle(status string) string {
	switch status {
	case attr.OK:
		return green
	case attr.Error, attr.Unanswered:
		return red
	default:
		return yellow
	}
}

// Remarks are what the columns leave unsaid.
func (r *Row) Remarks() string {
	var parts []string
	add := func(applies bool, remark string) {
		if applies {
			parts = append(parts, remark)
		}
	}
	add(r.ErrorType != "", r.ErrorType)
	add(r.HTTPStatus >= 300 && r.ErrorType != fmt.Sprint(r.HTTPStatus), fmt.Sprint("HTTP ", r.HTTPStatus))
	add(r.Client > 1, fmt.Sprint("client ", r.Client))
	add(r.Tokens > 0, humanize.Comma(r.Tokens)+" tokens")
	add(r.Agent != "", "subagent "+text.Clip(r.Agent, 12))
	add(r.Rounds > 1, text.Count(r.Rounds, "round"))
	add(r.TaskStatus != "", "task "+r.TaskStatus)
	add(r.Polls > 0, text.Count(r.Polls, "poll"))
	if s := r.Split; s != nil && s.User+s.Client > 0 {
		add(true, "server "+text.Millis(s.Server))
		add(s.User > 0, "user "+text.Millis(s.User))
		add(s.Client > 0, "client "+text.Millis(s.Client))
	}
	if e := r.Elicitation; e != nil {
		add(e.Action != "", e.Action)
	}
	add(r.Kind == attr.KindOperation && r.Confidence != "" && r.Confidence != attr.Certain, "link: "+strings.ReplaceAll(r.Confidence, "_", " "))
	return strings.Join(parts, ", ")
}

const indent = "              "

func (p *Printer) detail(b *strings.Builder, style, s string) {
	b.WriteString(indent + p.paint(style, s) + "\n")
}

func (p *Printer) details(b *strings.Builder, row *Row) {
	for _, d := range row.Declared {
		p.detail(b, dim, d.String())
	}
	for _, f := range row.Findings {
		style := map[finding.Severity]string{finding.Info: plain, finding.Warn: yellow, finding.Error: red}[f.Severity]
		message := f.Line()
		for _, sample := range f.Samples {
			if sample.Of == "" && sample.Last == row.Last && row.Text == "" && !strings.Contains(message, sample.Text) {
				message += ": " + sample.Text
			}
		}
		p.detail(b, style, message)
	}
	payload := func(label string, raw json.RawMessage) {
		if raw != nil && p.Whole {
			p.detail(b, plain, label+string(raw))
		} else if raw != nil {
			p.detail(b, plain, label+text.Clip(string(raw), maxPayload))
		}
	}
	payload("", row.Message)
	exchanges := row.Parts
	if len(exchanges) == 0 {
		exchanges = []Exchange{row.Exchange}
	}
	for _, e := range exchanges {
		payload("request: ", e.Request)
		payload("reply:   ", e.Response)
	}
}

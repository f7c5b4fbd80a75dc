package timeline

import (
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

// style is the parameter of an ANSI escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

const (
	clockLayout = "15:04:05.000"
	columnGap   = "  "
	// detailIndent is as wide as the column of times.
	detailIndent = "              "
)

func clock(t time.Time) string { return t.Local().Format(clockLayout) }

func statusStyle(status string) style {
	switch status {
	case attr.OK:
		return green
	case attr.Error, attr.Unanswered:
		return red
	default:
		return yellow
	}
}

func severityStyle(severity finding.Severity) style {
	switch severity {
	case finding.Error:
		return red
	case finding.Warn:
		return yellow
	default:
		return plain
	}
}

// paint escapes whatever a terminal would act on in s, and then colours it if colour is on.
func (p *Printer) paint(look style, s string) string {
	return p.colour(look, text.Inert(s))
}

func (p *Printer) colour(look style, escaped string) string {
	if !p.Colour || look == plain || strings.TrimSpace(escaped) == "" {
		return escaped
	}
	return "\x1b[" + string(look) + "m" + escaped + "\x1b[0m"
}

// cell is paint, padded to a column's width and followed by the gap. The padding is outside
// the colour, so that it can be trimmed from the end of a line.
func (p *Printer) cell(look style, s string, width int) string {
	escaped := text.Inert(s)
	padding := strings.Repeat(" ", max(0, width-text.Width(escaped)))
	return p.colour(look, escaped) + padding + columnGap
}

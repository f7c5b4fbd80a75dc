package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int64         `xml:"line,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a case for the capture and one for each finding. Only those that fail the gate are failures.
func (r *Report) WriteJUnit(w io.Writer) error {
	counts := junitCounts{Name: "mcpotel", Tests: 1 + len(r.Findings), Failures: len(r.Gate.Failing)}
	cases := []junitCase{{Class: "capture", Name: "the capture is complete", Out: r.Totals.sentence()}}
	if !r.Capture.Complete {
		counts.Skipped, cases[0].Skipped = 1, &junitMessage{Message: r.Capture.Sentence()}
	}
	for _, f := range r.Findings {
		c := junitCase{Class: f.Rule, Name: ruleAndPlace(&f), File: text.Inert(filepath.ToSlash(shortPath(f.File))), Line: f.First}
		lines := append([]string{f.Line(), fmt.Sprintf("%s:%s", c.File, lineRange(f.Lines))}, evidence(&f)...)
		for i := range lines {
			lines[i] = text.Inert(lines[i])
		}
		if c.Out = strings.Join(lines, "\n"); r.Gate.fails(&f) {
			c.Failure, c.Out = &junitMessage{text.Inert(f.Message), f.Rule, c.Out}, ""
		}
		cases = append(cases, c)
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}{junitCounts: counts, Suite: junitSuite{counts, cases}}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

const indent = "       "

func (r *Report) writeFindings(w io.Writer, findings []finding.Finding, perRule int) {
	fmt.Fprintln(w)
	if len(findings) == 0 {
		fmt.Fprintln(w, "No findings.")
	}
	projects := map[string]string{}
	for _, s := range r.Runs {
		projects[s.ID] = s.Project
	}
	shown, hidden := map[string]int{}, 0
	for _, f := range findings {
		if shown[f.Rule]++; shown[f.Rule] > perRule {
			hidden++
			continue
		}
		fmt.Fprintln(w, Heading(&f))
		details := []string{f.Message}
		if r.isLong() && f.Run != "" {
			details = []string{strings.TrimPrefix(projects[f.Run]+", ", ", ") + f.Time.Local().Format(time.DateTime) + ", run " + f.Run, f.Message}
		}
		for _, line := range append(details, evidence(&f)...) {
			fmt.Fprintln(w, indent+text.Inert(line))
		}
	}
	if hidden > 0 {
		fmt.Fprintf(w, "and %d more of the same rules; --json lists all\n", hidden)
	}
}

// Heading says how bad a finding is, its rule, and where to look.
func Heading(f *finding.Finding) string {
	return "[" + strings.ToUpper(string(f.Severity)) + "] " + heading(f)
}

func heading(f *finding.Finding) string {
	about := strings.TrimPrefix(strings.TrimSuffix(f.Server+": "+f.Tool, ": "), ": ")
	if about != "" {
		about = " (" + about + ")"
	}
	return text.Inert(f.Rule + about + " " + Place(f.File, f.Lines))
}

// Place names lines of a file.
func Place(file string, lines finding.Lines) string { return shortPath(file) + ":" + lineRange(lines) }

func evidence(f *finding.Finding) (lines []string) {
	for _, s := range f.Samples {
		switch {
		case s.Of != "" && s.Text == "":
			lines = append(lines, s.Of+": (empty)")
		case s.Of != "":
			lines = append(lines, s.Of+": "+s.Text)
		case f.Count > 1 || !strings.Contains(f.Message, s.Text):
			lines = append(lines, fmt.Sprintf("at %s: %s", lineRange(s.Lines), s.Text))
		}
	}
	if waste := f.Wasted; waste != nil {
		parts := []string{text.Size(waste.Bytes)}
		if waste.Millis > 0 {
			parts = []string{text.Millis(waste.Millis), parts[0]}
		}
		if waste.Tokens != nil {
			parts = append(parts, humanize.Comma(*waste.Tokens)+" tokens")
		}
		lines = append(lines, "wasted: "+strings.Join(parts, ", "))
	}
	return lines
}

func lineRange(l finding.Lines) string {
	if l.Last <= l.First {
		return strconv.FormatInt(l.First, 10)
	}
	return fmt.Sprintf("%d-%d", l.First, l.Last)
}

// shortPath is relative where the file is below the working directory.
func shortPath(path string) string {
	if cwd, err := filepath.Abs("."); err == nil {
		if rel, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(rel) {
			return rel
		}
	}
	return path
}

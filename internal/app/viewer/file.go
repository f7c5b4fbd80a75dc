package viewer

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
)

// savedRun is all that a server would have said of one run.
type savedRun struct {
	Document *document                    `json:"document"`
	Frames   []row                        `json:"frames"`
	Details  map[string]map[string]detail `json:"details"`
	// Answers has the keys of the calls that each simple term picks, by its field and value.
	Answers map[string]map[string][]string `json:"answers"`
}

// ErrEmpty says that there is no run to write.
var ErrEmpty = errors.New("there is no run to write")

// WriteFile writes the viewer with every run of the library in it.
func WriteFile(w io.Writer, l *Library, comment string) error {
	entries, err := l.list()
	if err != nil {
		return err
	}
	page := bootstrap{Comment: comment}
	for _, e := range entries {
		a, err := l.run(e.ID, e.Stamp)
		if err != nil {
			return err
		}
		if len(a.calls) == 0 {
			continue
		}
		s := savedRun{Document: a.document(), Details: map[string]map[string]detail{}}
		s.Document.Run.Live = false
		if s.Frames, err = a.frameRows(); err != nil {
			return err
		}
		if s.Answers, err = a.answers(); err != nil {
			return err
		}
		frames, _ := a.frames() // transcript has read them
		for view, rows := range map[string][]*timeline.Row{callsView: a.calls, framesView: frames} {
			s.Details[view] = map[string]detail{}
			for _, r := range rows {
				s.Details[view][keyOf(view, r)] = detailOf(r)
			}
		}
		page.Runs = append(page.Runs, s)
	}
	if len(page.Runs) == 0 {
		return ErrEmpty
	}
	return writePage(w, page)
}

// answers runs the filter for each value that the run has, so that a file needs no second filter language.
func (a *analysis) answers() (map[string]map[string][]string, error) {
	answers := map[string]map[string][]string{"tool": {}, "method": {}, "server": {}, "finding": {}, "status": {}}
	for _, status := range filter.Statuses() {
		answers["status"][status] = nil
	}
	for _, t := range a.tools {
		answers["tool"][t.Tool.Tool] = nil
	}
	for _, f := range a.report.Findings {
		answers["finding"][f.Rule] = nil
	}
	for _, call := range a.calls {
		for _, r := range append([]*timeline.Row{call}, call.Steps...) {
			answers["server"][r.Server], answers["method"][r.Method()] = nil, nil
			if r.HTTPStatus >= 100 && r.HTTPStatus < 600 {
				answers["status"][strconv.FormatInt(r.HTTPStatus, 10)] = nil
			}
		}
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for field, values := range answers {
		delete(values, "")
		for value := range values {
			expr, err := filter.Parse(field + `:"` + quote.Replace(value) + `"`)
			if err == nil {
				values[value], err = a.match(context.Background(), callsView, expr)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return answers, nil
}

package viewer

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/timeline"
	"github.com/mcpotel/mcpotel/internal/version"
)

//go:embed web/*.js web/*.css web/page.html
var web embed.FS

// bootstrap is the data in the page itself. A file has all of its runs there.
type bootstrap struct {
	Version  string    `json:"version"`
	Composer *Composer `json:"composer,omitempty"`
	Runs     []saved   `json:"runs,omitempty"`
	// Comment says what was scrubbed.
	Comment string `json:"comment,omitempty"`
}

// saved is all that a server would have said of one run.
type saved struct {
	Document *document                    `json:"document"`
	Frames   []row                        `json:"frames"`
	Details  map[string]map[string]detail `json:"details"`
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
		s := saved{Document: a.document(), Details: map[string]map[string]detail{}}
		s.Document.Run.Live = false
		if s.Frames, err = a.transcript(); err != nil {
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

// joined is the files of web that match, in order of name but for main.js, which starts the rest.
func joined(pattern string) string {
	names, _ := fs.Glob(web, "web/"+pattern) // the patterns are constants
	if i := slices.Index(names, "web/main.js"); i >= 0 {
		names = append(slices.Delete(names, i, i+1), "web/main.js")
	}
	var all strings.Builder
	for _, name := range names {
		content, _ := web.ReadFile(name)
		all.Write(content)
	}
	// A browser reads CRLF as LF before it checks a hash.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

// writePage inlines everything, under a policy that runs no other script and reaches no other host.
func writePage(w io.Writer, data bootstrap) error {
	hash := func(s string) string {
		sum := sha256.Sum256([]byte(s))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	script, style := "'use strict';\n"+joined("*.js"), joined("*.css")
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; script-src " + hash(script) + "; style-src " + hash(style)
	if data.Version = version.String(); data.Runs == nil {
		policy += "; connect-src 'self'"
	}
	before, after, _ := strings.Cut(joined("page.html"), "{{data}}")
	fill := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script)
	if _, err := fill.WriteString(w, before); err != nil {
		return err
	}
	// The encoder escapes <, so nothing from the wire can end its element.
	if err := json.NewEncoder(w).Encode(data); err != nil {
		return err
	}
	_, err := fill.WriteString(w, after)
	return err
}

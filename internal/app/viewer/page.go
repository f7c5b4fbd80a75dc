package viewer

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/version"
)

//go:embed web/*.js web/*.css web/page.html
var web embed.FS

// bootstrap is the data in the page itself. A file has all of its runs there.
type bootstrap struct {
	Version  string     `json:"version"`
	Composer *Composer  `json:"composer,omitempty"`
	Runs     []savedRun `json:"runs,omitempty"`
	// Comment says what was scrubbed.
	Comment string `json:"comment,omitempty"`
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

package recording

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
)

// keep is how long a sign stands at least, so that a follower sees even the shortest session.
const keep = time.Minute

// Signpost says where a session is recorded.
type Signpost struct {
	Session, File string
	Posted        time.Time
}

// PostSignpost puts up a sign if file is outside the home, and takes down those of ended sessions.
// Following is a convenience, so failure is silent.
func PostSignpost(session, file string) {
	file, err := filepath.Abs(file)
	sessions, _ := home.SessionsDir()
	dir, dirErr := home.SignpostsDir()
	if err != nil || dirErr != nil || filepath.Dir(file) == sessions || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	for _, sign := range Signposts() {
		if time.Since(sign.Posted) > keep && (sign.File == file || !Live(sign.File)) {
			_ = os.Remove(filepath.Join(dir, sign.Session))
		}
	}
	_ = os.WriteFile(filepath.Join(dir, session), []byte(file), 0o600)
}

// Signposts returns the signs that stand, oldest first.
func Signposts() []Signpost {
	dir, _ := home.SignpostsDir()
	files, _ := lines.List(dir)
	var signs []Signpost
	for _, f := range files {
		if target, err := os.ReadFile(f.Path); err == nil && len(target) > 0 {
			signs = append(signs, Signpost{f.Info.Name(), string(target), f.Info.ModTime()})
		}
	}
	slices.SortFunc(signs, func(a, b Signpost) int { return a.Posted.Compare(b.Posted) })
	return signs
}

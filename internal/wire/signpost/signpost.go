// Package signpost lets a follower of the home find the shims that record somewhere else.
package signpost

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// keep is how long a sign stands at least, so that a follower sees even the shortest session.
const keep = time.Minute

// Sign says where a session is recorded.
type Sign struct {
	Session, File string
	Posted        time.Time
}

// Post puts up a sign if file is outside the home, and takes down those of ended sessions.
// Following is a convenience, so failure is silent.
func Post(session, file string) {
	file, err := filepath.Abs(file)
	sessions, _ := home.SessionsDir()
	dir, dirErr := home.SignpostsDir()
	if err != nil || dirErr != nil || filepath.Dir(file) == sessions || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	for _, sign := range List() {
		if time.Since(sign.Posted) > keep && (sign.File == file || !recording.Live(sign.File)) {
			_ = os.Remove(filepath.Join(dir, sign.Session))
		}
	}
	_ = os.WriteFile(filepath.Join(dir, session), []byte(file), 0o600)
}

// List returns the signs that stand, oldest first.
func List() []Sign {
	dir, _ := home.SignpostsDir()
	files, _ := lines.List(dir)
	var signs []Sign
	for _, f := range files {
		if target, err := os.ReadFile(f.Path); err == nil && len(target) > 0 {
			signs = append(signs, Sign{f.Info.Name(), string(target), f.Info.ModTime()})
		}
	}
	slices.SortFunc(signs, func(a, b Sign) int { return a.Posted.Compare(b.Posted) })
	return signs
}

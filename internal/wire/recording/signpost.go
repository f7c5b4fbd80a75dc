package recording

// A session that is recorded outside the home, with --out, leaves a signpost in the home: a small file that is
// named for the session and holds the recording's path. That is how a follower of all running sessions finds it.

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
)

// minSignpostAge is how long a signpost is kept at least, so that a follower sees even the shortest session.
const minSignpostAge = time.Minute

// Signpost says where a session is recorded.
type Signpost struct {
	Session, File string
	Posted        time.Time
}

// PostSignpost writes a signpost if file is outside the home, and removes those of ended sessions.
// Following is a convenience, so failure is silent.
func PostSignpost(session, file string) {
	file, err := filepath.Abs(file)
	if err != nil {
		return
	}
	if sessionsDir, _ := home.SessionsDir(); filepath.Dir(file) == sessionsDir {
		return
	}
	dir, err := home.SignpostsDir()
	if err != nil {
		return
	}
	if err := os.MkdirAll(dir, privateFolder); err != nil {
		return
	}

	for _, old := range Signposts() {
		if time.Since(old.Posted) <= minSignpostAge {
			continue
		}
		// The new session holds its file's lock, so an earlier one in the same file has ended.
		if old.File == file || !Live(old.File) {
			_ = os.Remove(filepath.Join(dir, old.Session))
		}
	}
	_ = os.WriteFile(filepath.Join(dir, session), []byte(file), privateFile)
}

// Signposts returns the signposts in the home, oldest first.
func Signposts() []Signpost {
	dir, _ := home.SignpostsDir()
	files, _ := lines.List(dir) // no folder is no signposts

	var signposts []Signpost
	for _, f := range files {
		target, err := os.ReadFile(f.Path)
		if err != nil || len(target) == 0 {
			continue
		}
		signposts = append(signposts, Signpost{Session: f.Info.Name(), File: string(target), Posted: f.Info.ModTime()})
	}
	slices.SortFunc(signposts, func(a, b Signpost) int { return a.Posted.Compare(b.Posted) })
	return signposts
}

package input

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/transcript"
	"github.com/mcpotel/mcpotel/internal/app/engine"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Follow is the selection, and whatever is added to its files and folders, until ctx ends.
// With home set, it is also every session that is running, and each that starts later.
func (s *Selection) Follow(ctx context.Context, homeDir bool) engine.Input {
	// Both are read side by side, so the failure of one must end the other.
	ctx, stop := context.WithCancel(ctx)
	frames := s.followFiles
	if homeDir {
		frames = s.followHome
	}
	// Each kind of reader meets the other's files, and the recordings' says what is neither.
	transcripts := &transcript.Follower{Paths: s.followed(), Since: s.scope.Since, Idle: transcript.DefaultIdle, Damaged: s.Damaged, Warn: func(err error) {
		if !errors.Is(err, transcript.ErrForeign) {
			s.Warn(err)
		}
	}}
	if s.scope.Transcripts && !s.byID {
		transcripts.Paths = append(transcripts.Paths, transcript.Folders()...)
	}
	return engine.Input{
		Narrow: s.narrow,
		Frames: s.namingDamage(func(use func([]recording.Entry) error) error {
			defer stop()
			return frames(ctx, use)
		}),
		Transcripts: func(use func(ptrace.Traces) error) error {
			defer stop()
			transcripts.Use = use
			return transcripts.Run(ctx, time.Second)
		},
	}
}

func (s *Selection) followed() []string { return slices.Concat(s.folders, s.Paths()) }

func (s *Selection) followFiles(ctx context.Context, use func([]recording.Entry) error) error {
	for _, f := range s.files {
		if f.path == Stdin {
			return errors.New("--follow reads files and folders, not standard input")
		}
		// A named file that is no recording is an error now, not a warning for ever.
		if info, err := os.Stat(f.path); f.named && f.transcript == nil && err == nil && info.Size() > 0 {
			r, err := s.openRecording(f)
			if err != nil {
				return err
			}
			_ = r.Close()
		}
	}
	return follow(ctx, &recording.Follower{Paths: s.followed(), Skip: transcript.IsCompanion, Warn: func(err error) {
		if err := explainForeign(err); !errors.Is(err, errTranscript) {
			s.Warn(err)
		}
	}}, use)
}

func (s *Selection) followHome(ctx context.Context, use func([]recording.Entry) error) error {
	dir, err := home.SessionsDir()
	if err != nil {
		return err
	}
	old := map[string]bool{}
	files, _ := lines.List(dir)
	for _, f := range files {
		old[f.Path] = !recording.Live(f.Path)
	}
	for _, f := range s.files {
		delete(old, filepath.Clean(f.path))
	}
	clear(s.wanted)

	// A file that was named with --out may hold earlier sessions too.
	began, elsewhere := time.Now(), map[string][]string{}
	follower := &recording.Follower{Paths: []string{dir}, Skip: func(path string) bool { return old[path] }}
	follower.Warn = func(err error) { s.Warn(explainForeign(err)) }
	follower.Before = func() {
		signs := recording.Signposts()
		for i, sign := range signs {
			sessions, known := elsewhere[sign.File]
			replaced := slices.ContainsFunc(signs[i+1:], func(later recording.Signpost) bool { return later.File == sign.File })
			if slices.Contains(sessions, sign.Session) || sign.Posted.Before(began) && (replaced || !recording.Live(sign.File)) {
				continue
			}
			if elsewhere[sign.File] = append(sessions, sign.Session); !known {
				follower.Paths = append(follower.Paths, sign.File)
			}
		}
	}
	return follow(ctx, follower, func(batch []recording.Entry) error {
		return use(slices.DeleteFunc(batch, func(e recording.Entry) bool {
			sessions, outside := elsewhere[e.Session.File]
			return outside && !slices.Contains(sessions, e.Session.ID) && e.Session.Start.Time.Before(began)
		}))
	})
}

func follow(ctx context.Context, follower *recording.Follower, use func([]recording.Entry) error) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	follower.Use = func(batch []recording.Entry) error {
		if err = use(batch); err != nil {
			stop()
		}
		return err
	}
	follower.Run(ctx, 200*time.Millisecond)
	return err
}

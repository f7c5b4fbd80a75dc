package input

import (
	"fmt"
	"hash/fnv"
	"maps"
	"os"
	"slices"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// Stamp changes when a file of the selection does, or one appears where the selection looks.
func (s *Selection) Stamp() string {
	h := fnv.New64a()
	for _, path := range slices.Concat(s.watched, s.followedPaths()) {
		files, _ := lines.List(path) // what is gone changes the stamp too
		for _, f := range files {
			if f.Info.Mode().IsRegular() {
				fmt.Fprintln(h, f.Path, f.Info.Size(), f.Info.ModTime().UnixNano())
			}
		}
	}
	// A shim that is killed changes nothing in its file.
	for _, f := range s.files {
		fmt.Fprintln(h, f.stream == nil && f.transcript == nil && recording.Live(f.path))
	}
	return fmt.Sprintf("%x", h.Sum64())
}

// Await adds a recording as soon as something is written to it.
func (s *Selection) Await(path string) {
	if !slices.Contains(s.watched, path) {
		s.watched = append(s.watched, path)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		s.addFile(path, "")
	}
}

// IsHeld reports whether Hold has kept something that cannot be selected again.
func (s *Selection) IsHeld() bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return f.text != nil })
}

// with is a selection of some files, narrowed as s is.
func (s *Selection) with(files []*file) *Selection {
	part := Nothing(s.Warn)
	part.scope, part.Damaged, part.exclusive, part.wanted, part.setup = s.scope, s.Damaged, s.exclusive, maps.Clone(s.wanted), maps.Clone(s.setup)
	for _, f := range files {
		own := *f
		part.adopt([]*file{&own})
	}
	return part
}

// Split divides the selection into parts that can be analysed apart: the recordings of each client, and the transcripts.
// Where a recorded call may be in a transcript too, there is one part.
func (s *Selection) Split() (parts []*Selection) {
	groups, apart := map[string][]*file{}, len(s.transcripts()) == 0
	for _, f := range s.files {
		key := ""
		if apart && f.stream == nil {
			if session, err := recording.FirstSession(f.path); err == nil {
				key = run.OfSession(session.ID, session.Start.Header).ID
			}
		}
		groups[key] = append(groups[key], f)
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		part := s.with(groups[key])
		part.scope.WithTranscript = false
		parts = append(parts, part)
	}
	return parts
}

// Together is some of the selection's parts as one. It does not tell of faults, since reading the parts has.
func (s *Selection) Together(parts []*Selection) *Selection {
	inParts := map[string]bool{}
	for _, part := range parts {
		for _, f := range part.files {
			inParts[f.path] = true
		}
	}
	files := slices.DeleteFunc(slices.Clone(s.files), func(f *file) bool { return !inParts[f.path] })

	together := s.with(files)
	together.scope.WithTranscript = false
	together.Warn = func(error) {}
	together.Damaged = nil
	return together
}

// behind picks the transcripts at some paths, and those whose history they may repeat.
func (s *Selection) behind(paths []string) map[string]bool {
	all, needed := s.transcripts(), map[string]bool{}
	var add func(*file)
	add = func(f *file) {
		needed[f.path] = true
		for _, other := range all {
			if !needed[other.path] && f.transcript.MayRepeat(*other.transcript) {
				add(other)
			}
		}
	}
	for _, f := range all {
		if slices.Contains(paths, f.path) {
			add(f)
		}
	}
	return needed
}

// Only narrows the selection to a run that an analysis found in one of its parts.
func (s *Selection) Only(summary run.Summary, part *Selection) *Selection {
	only := s.with(nil)
	only.Warn, only.Damaged = func(error) {}, nil // that analysis has told of the faults
	only.exclusive = !s.scope.WithTranscript
	needed := part.behind(slices.Collect(maps.Values(summary.Files)))
	for _, f := range part.with(part.files).files {
		if f.transcript != nil && f.stream == nil && !needed[f.path] {
			continue
		}
		picked := f.sessions
		f.sessions = map[string]bool{}
		for session := range summary.Files {
			f.sessions[session] = picked == nil || picked[session]
		}
		only.adopt([]*file{f})
	}
	for session := range summary.Files {
		// An id of a trace has picked less than the run.
		if wanted := only.wanted[session]; len(wanted) == 0 || slices.Contains(wanted, summary.ID) {
			only.wanted[session] = []string{summary.ID}
		}
	}
	for _, id := range summary.Setup {
		only.setup[id] = true
	}
	return only
}

package input

import (
	"os"
	"time"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/model/run"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// start is what a recording's first frame says about it. It is zero for what is no recording on disk.
type start struct {
	session string
	time    time.Time
	// key is the run of the session's calls, unless they turn out to be in another.
	key    run.Key
	record string
}

func readStart(path string) start {
	session, err := recording.FirstSession(path)
	if err != nil {
		return start{}
	}
	header := session.Start.Header
	return start{session: session.ID, time: session.Start.Time, key: run.OfSession(session.ID, header), record: header.Record}
}

func (f *file) start() start {
	if f.stream != nil || f.transcript != nil {
		return start{}
	}
	return readStart(f.path)
}

// lifetime is from a recording's first frame until its last. It is read only once.
func (f *file) lifetime() (from, to time.Time) {
	if f.began.IsZero() {
		f.began = f.start().time
		if info, err := os.Stat(f.path); err == nil && !f.began.IsZero() {
			f.ended = recording.LastActive(lines.File{Path: f.path, Info: info})
		}
	}
	return f.began, f.ended
}

// groupsOf gives each recording the id of its group. Recordings are in one group, and are always analysed together,
// if they start in one run or under one record, or are linked through others that do.
func groupsOf(starts []start) []string {
	// Each run's id leads to another of its group, and at last to the one that stands for the group.
	leadsTo := map[string]string{}
	groupOf := func(id string) string {
		for leadsTo[id] != "" {
			id = leadsTo[id]
		}
		return id
	}

	firstOfRecord := map[string]string{}
	for _, s := range starts {
		if s.record == "" {
			continue
		}
		if firstOfRecord[s.record] == "" {
			firstOfRecord[s.record] = s.key.ID
		}
		own := groupOf(s.key.ID)
		if other := groupOf(firstOfRecord[s.record]); other != own {
			leadsTo[other] = own
		}
	}

	groups := make([]string, len(starts))
	for i, s := range starts {
		groups[i] = groupOf(s.key.ID)
	}
	return groups
}

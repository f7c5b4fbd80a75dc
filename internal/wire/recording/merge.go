package recording

import (
	"errors"
	"io"
	"slices"
	"time"
)

// maxMerged bounds the files that are open at once. Past it, the next waits for one to end.
const maxMerged = 256

// Source is one recording in a merge.
type Source struct {
	// Start is when the recording begins. It is not opened before then.
	Start time.Time
	Open  func() (*Reader, error)
	// Keep, if set, picks the entries to use.
	Keep func(*Entry) bool
	// Reached hears that all entries up to a position were used.
	Reached func(Position)
	// Done hears that all entries were used, or why no more can be read. Its error ends the merge.
	Done func(error) error
}

type stream struct {
	*Source
	reader *Reader
	batch  []Entry
	err    error
}

// next is the time of the stream's next entry. What is no frame has none, and so goes first.
func (s *stream) next() time.Time { return s.batch[0].Frame.Time }

type merge struct {
	use     func([]Entry) error
	streams []*stream
	out     []Entry
	bytes   int
	// due is what to tell sources once out has been used.
	due []func() error
}

// Merge reads recordings side by side, in order of time, since an agent's calls to one server depend on those to another.
func Merge(sources []Source, use func([]Entry) error) (err error) {
	waiting := slices.SortedStableFunc(slices.Values(sources), func(a, b Source) int { return a.Start.Compare(b.Start) })
	m := &merge{use: use}
	defer func() {
		for _, s := range m.streams {
			_ = s.reader.Close()
		}
	}()
	for err == nil && len(waiting)+len(m.streams) > 0 {
		var first *stream
		if len(m.streams) > 0 {
			first = slices.MinFunc(m.streams, func(a, b *stream) int { return a.next().Compare(b.next()) })
		}
		if len(waiting) > 0 && len(m.streams) < maxMerged && (first == nil || !waiting[0].Start.After(first.next())) {
			m.open(&waiting[0])
			waiting = waiting[1:]
		} else {
			m.take(first)
		}
		if len(m.out) >= batchEntries || m.bytes >= batchEntries*entryBytes {
			err = m.flush()
		}
	}
	if err != nil {
		return err
	}
	return m.flush()
}

func (m *merge) open(source *Source) {
	reader, err := source.Open()
	if err != nil {
		m.due = append(m.due, func() error { return source.Done(err) })
		return
	}
	s := &stream{Source: source, reader: reader}
	m.streams = append(m.streams, s)
	m.fill(s)
}

func (m *merge) take(s *stream) {
	if e := &s.batch[0]; s.Keep == nil || s.Keep(e) {
		m.out, m.bytes = append(m.out, *e), m.bytes+len(e.Line)
	}
	if s.batch = s.batch[1:]; len(s.batch) == 0 {
		position := s.reader.Position()
		m.due = append(m.due, func() error { s.Reached(position); return nil })
		m.fill(s)
	}
}

// fill reads on, or ends the stream. All streams together hold about one batch.
func (m *merge) fill(s *stream) {
	if s.err == nil {
		s.batch, s.err = s.reader.next(max(8, batchEntries/len(m.streams)))
	}
	if len(s.batch) > 0 {
		return
	}
	_ = s.reader.Close()
	m.streams = slices.DeleteFunc(m.streams, func(other *stream) bool { return other == s })
	if errors.Is(s.err, io.EOF) {
		s.err = nil
	}
	m.due = append(m.due, func() error { return s.Done(s.err) })
}

func (m *merge) flush() error {
	if len(m.out) > 0 {
		if err := m.use(m.out); err != nil {
			return err
		}
	}
	due := m.due
	m.out, m.bytes, m.due = make([]Entry, 0, len(m.out)), 0, nil
	for _, tell := range due {
		if err := tell(); err != nil {
			return err
		}
	}
	return nil
}

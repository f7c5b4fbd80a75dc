package jsonlexporter

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/base/home"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// rememberedFiles is how many files' contents are known without reading them again.
const rememberedFiles = 50_000

type jsonlExporter struct {
	directory string
	logger    *zap.Logger
	meter     *telemetry.Meter

	mu    sync.Mutex
	known *simplelru.LRU[string, *sessionFile]
	open  *simplelru.LRU[string, *sessionFile]
}

func newExporter(cfg *Config, logger *zap.Logger) (*jsonlExporter, error) {
	e := &jsonlExporter{directory: home.ExpandTilde(cfg.Directory), logger: logger}
	var knownErr, openErr error
	e.known, knownErr = simplelru.NewLRU(rememberedFiles, func(path string, _ *sessionFile) { e.open.Remove(path) })
	e.open, openErr = simplelru.NewLRU(cfg.MaxOpenFiles, func(_ string, f *sessionFile) {
		if err := f.close(); err != nil {
			logger.Warn("Could not close a recording in order", zap.Error(err))
		}
	})
	return e, errors.Join(knownErr, openErr)
}

func (e *jsonlExporter) write(ctx context.Context, td ptrace.Traces) error {
	type group struct {
		session *recording.Session
		lines   []line
	}
	var groups []group
	sound := 0
	err := framespan.Decode(ctx, td, func(entry *recording.Entry) {
		if sound++; !entry.IsFrame() {
			return
		}
		if len(groups) == 0 || groups[len(groups)-1].session != entry.Session {
			groups = append(groups, group{session: entry.Session})
		}
		g := &groups[len(groups)-1]
		g.lines = append(g.lines, lineOf(entry))
	})
	if err != nil {
		e.meter.Dropped(telemetry.Malformed, framespan.Count(td)-sound)
		e.logger.Warn("Dropped a malformed frame span", zap.Error(err))
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	var errs []error
	for _, g := range groups {
		errs = append(errs, e.writeSession(g.session, g.lines))
	}
	e.meter.Held(telemetry.Files, e.open.Len())
	return errors.Join(errs...)
}

func (e *jsonlExporter) writeSession(s *recording.Session, lines []line) error {
	path := filepath.Join(e.directory, recording.FileName(s.Start.Time, s.Start.Header.Label, s.ID))
	f, ok := e.known.Get(path)
	if !ok {
		f = &sessionFile{path: path}
		e.known.Add(path, f)
	}
	e.meter.Evicted(telemetry.Files, e.open.Add(path, f))
	// A file that starts in the middle of a session still says what session that is.
	if s.StartLine != "" {
		lines = append([]line{{seq: s.Start.Seq, last: s.Start.Seq, text: s.StartLine}}, lines...)
	}
	err := f.append(lines)
	if err != nil {
		e.known.Remove(path) // what is on the disk must be read again
	} else if f.ended && f.seen.Missing() == 0 {
		e.open.Remove(path)
	}
	return err
}

func (e *jsonlExporter) shutdown(context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open.Purge()
	return nil
}

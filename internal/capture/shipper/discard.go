package shipper

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// discardFrom is how much that was acknowledged makes it worth writing the recording anew.
const discardFrom = 1 << 20

// trim replaces the recording by one without its acknowledged frames, and returns the reader of that.
// At every moment the path names a whole recording with all that was not acknowledged. After a stub, it stays as it is.
func (t *Tail) trim(r *recording.Reader) *recording.Reader {
	at := r.Position()
	start, open := at.Open[t.cursor.Session]
	if !t.discard || t.shipper.sentStub || !open || at.Offset < discardFrom {
		return r
	}
	// What is discarded reads as a gap, so that the rest is never judged as if it were whole.
	head, path := start+"\n", t.cursor.File
	next, err := recording.OpenAppend(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)))
	if err == nil {
		err = t.writer.Move(next, func() error {
			_, headErr := next.WriteString(head)
			_, restErr := io.Copy(next, io.NewSectionReader(t.file, at.Offset, math.MaxInt64-at.Offset))
			if err := errors.Join(headErr, restErr); err != nil {
				return err
			}
			return os.Rename(next.Name(), path)
		})
		if err != nil {
			_, _ = next.Close(), os.Remove(next.Name())
		}
	}
	if err != nil {
		t.discard = false
		t.warn(fmt.Errorf("shipped frames stay until the session ends: %w", err))
		return r
	}
	_ = t.file.Close()
	// Lines keep their numbers, which are those of the collector's copy.
	t.file, at.Position = next, lines.Position{Offset: int64(len(head)), Line: at.Line}
	return t.reader(at)
}

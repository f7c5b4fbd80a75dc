package shipper

// With --discard-shipped, a recording holds only what the collector lacks. The front of a file cannot
// be cut off, so the Tail copies the session's start frame and the unshipped rest to a new file, and
// renames that over the recording while the writer waits. If frames 1 to 900 of 903 are acknowledged,
// the new file holds 1, 901, 902 and 903. Readers see a gap there, so the rest is never judged as if
// it were whole. At every moment the path names a recording with all that is not acknowledged.

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// minDiscard is how many acknowledged bytes make it worth rewriting the recording.
const minDiscard = 1 << 20

// discardShipped drops what r has read from the recording, if that is due. It returns the reader to go on with.
func (t *Tail) discardShipped(r *recording.Reader) *recording.Reader {
	shipped := r.Position()
	startLine, sessionOpen := shipped.Open[t.cursor.Session]
	mayDiscard := t.discarding && !t.shipper.sentStub
	if !mayDiscard || !sessionOpen || shipped.Offset < minDiscard {
		return r
	}

	head := startLine + "\n"
	if err := t.replaceFile(head, shipped.Offset); err != nil {
		t.discarding = false
		t.shipper.warn(fmt.Errorf("shipped frames stay until the session ends: %w", err))
		return r
	}

	// Lines keep their numbers, which are those of the collector's copy.
	shipped.Position = lines.Position{Offset: int64(len(head)), Line: shipped.Line}
	return t.newReader(shipped)
}

// replaceFile replaces the recording with head, followed by all that it holds from offset on.
func (t *Tail) replaceFile(head string, offset int64) error {
	path := t.cursor.File
	// The leading dot hides the unfinished file from readers of the folder.
	next, err := recording.OpenAppend(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)))
	if err != nil {
		return err
	}

	err = t.writer.Move(next, func() error {
		if _, err := next.WriteString(head); err != nil {
			return err
		}
		if _, err := io.Copy(next, t.contentFrom(offset)); err != nil {
			return err
		}
		return os.Rename(next.Name(), path)
	})
	if err != nil {
		_ = next.Close()
		_ = os.Remove(next.Name())
		return err
	}

	_ = t.file.Close()
	t.file = next
	return nil
}

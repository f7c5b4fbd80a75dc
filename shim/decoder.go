package shim

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

// maxGrowth bounds the work that one read from the wire can cause, so that a body which unpacks without end cannot stall traffic.
const maxGrowth = 256 << 20

// decoder undoes the content codings of a copy. The readers that do so pull, so they run as a coroutine
// that write resumes. When write returns, all that its bytes held has been used.
type decoder struct {
	// failed names the codings, once they have turned out unknown or broken.
	failed string

	pending []byte
	grown   int
	resume  func() (struct{}, bool)
	close   func()
	wait    func(struct{}) bool
}

// newDecoder returns nil for a body that is not encoded.
func newDecoder(header []string, use func([]byte) (more bool)) *decoder {
	codings := slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(strings.Join(header, ",")), func(r rune) bool { return r == ',' || r == ' ' }),
		func(coding string) bool { return coding == "identity" })
	if len(codings) == 0 {
		return nil
	}
	d := new(decoder)
	d.resume, d.close = iter.Pull(func(wait func(struct{}) bool) {
		d.wait = wait
		if err := d.run(codings, use); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			d.failed = text.Name(strings.Join(codings, ", "))
		}
	})
	return d
}

var errUndecodable = errors.New("cannot be decoded")

func (d *decoder) run(codings []string, use func([]byte) bool) (err error) {
	if len(codings) > 3 {
		return errUndecodable
	}
	var src io.Reader = d
	for _, coding := range slices.Backward(codings) {
		if src, err = unpack(coding, src); err != nil {
			return err
		}
	}
	for buf := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = src.Read(buf)
		if d.grown += n; n > 0 && !use(buf[:n]) || d.grown > maxGrowth {
			return errUndecodable
		}
	}
	return err
}

func unpack(coding string, src io.Reader) (io.Reader, error) {
	switch coding {
	case "gzip", "x-gzip":
		return &members{src: bufio.NewReader(src)}, nil
	case "br":
		return brotli.NewReader(src), nil
	case "zstd":
		return zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	case "deflate":
		// It should have zlib's header, but some servers leave that out.
		in := bufio.NewReader(src)
		if head, _ := in.Peek(2); len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			return zlib.NewReader(in)
		}
		return flate.NewReader(in), nil
	}
	return nil, errUndecodable
}

// members reads gzip one member at a time. Reading across them would hold the last bytes back until the body's end.
type members struct {
	src     *bufio.Reader
	current *gzip.Reader
}

func (m *members) Read(p []byte) (n int, err error) {
	if m.current == nil {
		if m.current, err = gzip.NewReader(m.src); err != nil {
			return 0, err
		}
		m.current.Multistream(false)
	}
	if n, err = m.current.Read(p); errors.Is(err, io.EOF) {
		m.current, err = nil, nil
	}
	return n, err
}

func (d *decoder) write(p []byte) {
	d.pending, d.grown = p, 0
	d.resume()
	d.pending = nil
}

// Read is the coroutine's side of write.
func (d *decoder) Read(p []byte) (int, error) {
	for len(d.pending) == 0 {
		if !d.wait(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}

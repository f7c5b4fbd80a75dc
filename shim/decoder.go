package shim

// A compressed body is forwarded as it is, and a copy is decompressed for the recording. A tap pushes
// chunks, but Go's decompressors pull from a reader. So the decompressor runs as a coroutine (iter.Pull):
// write hands it a chunk and resumes it, and it yields when its reader has used that chunk up. When write
// returns, all that the chunk held has been decoded and recorded, and only then is the chunk forwarded.
// A goroutine behind an io.Pipe could not promise that.

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/mcpotel/mcpotel/internal/base/text"
)

const (
	// maxGrowth is the most that one chunk is decompressed to, so that a body which unpacks without end
	// cannot stall traffic.
	maxGrowth = 256 << 20
	// maxCodings is how many may be stacked on one body.
	maxCodings = 3
	// maxZstdWindow is the limit for HTTP, from RFC 9659.
	maxZstdWindow    = 8 << 20
	decodeBufferSize = 32 << 10
)

var errUndecodable = errors.New("cannot be decoded")

// decoder undoes the content codings of a body.
type decoder struct {
	// failed names the codings, once they have turned out unknown or broken.
	failed string

	// pending is what the coroutine has yet to read of the current chunk.
	pending []byte
	// grown is how many bytes that chunk has decoded to.
	grown int

	// resume runs the coroutine until it needs input, and close until it ends.
	resume func() (struct{}, bool)
	close  func()
	// yield is how the coroutine waits for input. It returns false if there will be none.
	yield func(struct{}) bool
}

// newDecoder takes the values of Content-Encoding, and returns nil if they name no coding.
// use gets the decoded bytes, and can end the decoding, which then counts as failed.
func newDecoder(contentEncoding []string, use func([]byte) (wantsMore bool)) *decoder {
	codings := parseCodings(contentEncoding)
	if len(codings) == 0 {
		return nil
	}

	d := new(decoder)
	d.resume, d.close = iter.Pull(func(yield func(struct{}) bool) {
		d.yield = yield
		err := d.decode(codings, use)
		// A body that breaks off is no fault of its coding.
		if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			d.failed = text.Name(strings.Join(codings, ", "))
		}
	})
	return d
}

// parseCodings lists the codings in the order in which they were applied.
func parseCodings(contentEncoding []string) []string {
	list := strings.ToLower(strings.Join(contentEncoding, ","))
	codings := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	return slices.DeleteFunc(codings, func(coding string) bool { return coding == "identity" })
}

// write decodes one chunk.
func (d *decoder) write(chunk []byte) {
	d.pending = chunk
	d.grown = 0
	d.resume()
	d.pending = nil
}

// Read is the coroutine's side of write.
func (d *decoder) Read(p []byte) (int, error) {
	for len(d.pending) == 0 {
		if more := d.yield(struct{}{}); !more {
			return 0, io.EOF
		}
	}
	n := copy(p, d.pending)
	d.pending = d.pending[n:]
	return n, nil
}

// decode is the coroutine. It returns io.EOF if all went well.
func (d *decoder) decode(codings []string, use func([]byte) bool) error {
	if len(codings) > maxCodings {
		return errUndecodable
	}
	var src io.Reader = d
	for _, coding := range slices.Backward(codings) {
		decompressor, err := newDecompressor(coding, src)
		if err != nil {
			return err
		}
		src = decompressor
	}

	buf := make([]byte, decodeBufferSize)
	for {
		n, err := src.Read(buf)
		if n > 0 {
			d.grown += n
			wantsMore := use(buf[:n])
			if !wantsMore || d.grown > maxGrowth {
				return errUndecodable
			}
		}
		if err != nil {
			return err
		}
	}
}

func newDecompressor(coding string, src io.Reader) (io.Reader, error) {
	switch coding {
	case "gzip", "x-gzip":
		return &gzipMembers{src: bufio.NewReader(src)}, nil
	case "br":
		return brotli.NewReader(src), nil
	case "zstd":
		// With more concurrency it would read src from a goroutine of its own.
		return zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	case "deflate":
		// It should have zlib's header, but some servers leave that out.
		buffered := bufio.NewReader(src)
		if hasZlibHeader(buffered) {
			return zlib.NewReader(buffered)
		}
		return flate.NewReader(buffered), nil
	default:
		return nil, errUndecodable
	}
}

// hasZlibHeader checks the first two bytes as RFC 1950 says: the low four bits of the first name
// the method, and together they are a multiple of 31.
func hasZlibHeader(r *bufio.Reader) bool {
	const methodDeflate = 8
	header, err := r.Peek(2)
	return err == nil && header[0]&0x0f == methodDeflate && binary.BigEndian.Uint16(header)%31 == 0
}

// gzipMembers reads gzip one member at a time. Left to itself, gzip.Reader looks for the next member
// before it returns the last bytes of one, which would hold those back until the body's end.
type gzipMembers struct {
	src *bufio.Reader
	// member is nil between two members.
	member *gzip.Reader
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	if g.member == nil {
		member, err := gzip.NewReader(g.src)
		if err != nil {
			return 0, err
		}
		member.Multistream(false)
		g.member = member
	}

	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) {
		g.member = nil
		return n, nil
	}
	return n, err
}

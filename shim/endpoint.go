package shim

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"sync"
)

// maxOpening is how far into a stream its endpoint is looked for.
const maxOpening = 16 << 10

var (
	endpointLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^\x{feff}?|[\r\n])event: ?endpoint[\r\n]`) })
	dataLine     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^\x{feff}?|[\r\n])data: ?([^\r\n]+)[\r\n]`) })
)

// endpointRewriter edits the URI with which an HTTP+SSE stream opens. It holds back nothing but that unfinished line.
type endpointRewriter struct {
	io.ReadCloser
	rewrite func(string) string

	// opening is the stream so far, of which ready bytes may go and sent have gone.
	opening     []byte
	ready, sent int
	done        bool
	err         error
}

func (e *endpointRewriter) Read(p []byte) (int, error) {
	for e.sent == e.ready {
		switch {
		case e.err != nil:
			return 0, e.err
		case e.done:
			return e.ReadCloser.Read(p)
		}
		var n int
		n, e.err = e.ReadCloser.Read(p)
		e.opening = append(e.opening, p[:n]...)
		e.look()
	}
	n := copy(p, e.opening[e.sent:e.ready])
	e.sent += n
	return n, nil
}

func (e *endpointRewriter) look() {
	announced, data := endpointLine().Match(e.opening), dataLine().FindSubmatchIndex(e.opening)
	if data != nil && announced && data[2] >= e.sent {
		e.opening = slices.Concat(e.opening[:data[2]], []byte(e.rewrite(string(e.opening[data[2]:data[3]]))), e.opening[data[3]:])
	}
	e.ready, e.done = len(e.opening), data != nil || e.err != nil || len(e.opening) > maxOpening
	if announced && !e.done {
		e.ready = max(e.sent, bytes.LastIndexAny(e.opening, "\r\n")+1)
	}
}

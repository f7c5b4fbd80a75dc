package transcript

import (
	"github.com/cespare/xxhash/v2"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/run"
)

// key stands for an id, at a fixed cost.
type key uint64

func keyOf(parts ...string) key {
	var sum xxhash.Digest
	sum.Reset()
	for _, part := range parts {
		_, _ = sum.WriteString(part)
		_, _ = sum.WriteString("\x00")
	}
	return key(sum.Sum64())
}

// History is what has been counted so far, in all the transcripts that are read together.
type History struct {
	// seen maps calls, errors and token counts to the number of the file that first had them.
	seen  map[key]int32
	spent map[key]run.Tokens
	// runs maps each Codex thread to its run, and launches each subagent to the call that started it.
	runs     map[key]run.Key
	launches map[key]place
	// ended are the transcripts that end on open calls, which a resumed copy may yet answer.
	ended []*Reader
	files int32
}

// NewHistory returns an empty History. It is not safe for concurrent use.
func NewHistory() *History {
	return &History{seen: map[key]int32{}, spent: map[key]run.Tokens{}, runs: map[key]run.Key{}, launches: map[key]place{}}
}

// Close ends the calls that no transcript has answered.
func (h *History) Close(use func(ptrace.Traces) error) error {
	for _, r := range h.ended {
		r.closeCalls(true)
		if err := r.emit(use); err != nil {
			return err
		}
	}
	h.ended = nil
	return nil
}

// takeOver reports whether a call was open at the end of an earlier transcript. It is then this one's.
func (r *Reader) takeOver(k key) bool {
	for _, earlier := range r.history.ended {
		if earlier.open[k] != nil {
			delete(earlier.open, k)
			return true
		}
	}
	return false
}

// first reports whether this is the first that the history hears of an id.
func (r *Reader) first(k key) bool {
	_, known := r.history.seen[k]
	if !known {
		r.history.seen[k] = r.number
	}
	return !known
}

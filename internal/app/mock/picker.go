package mock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// maxShownLabels bounds the list of labels in an error, in bytes.
const maxShownLabels = 400

// Picker keeps the frames of one server, out of an input that may have several.
type Picker struct {
	// Label is the server that was asked for. If it is empty, it becomes the first one in the input.
	Label string

	// guessed says that no label was asked for.
	guessed bool
	// seen are the labels in the input so far.
	seen []string
}

// Keep returns the entries of a batch that are the server's.
func (p *Picker) Keep(batch []recording.Entry) []recording.Entry {
	kept := make([]recording.Entry, 0, len(batch))
	for _, e := range batch {
		label := e.Session.Start.Header.Label
		p.see(label)
		if label == p.Label {
			kept = append(kept, e)
		}
	}
	return kept
}

func (p *Picker) see(label string) {
	if len(p.seen) == 0 && p.Label == "" {
		p.Label = label
		p.guessed = true
	}
	if !slices.Contains(p.seen, label) {
		p.seen = append(p.seen, label)
	}
}

// Check fails unless it was plain which server was meant. Call it after the last Keep.
func (p *Picker) Check() error {
	all := text.Clip(strings.Join(slices.Sorted(slices.Values(p.seen)), ", "), maxShownLabels)
	switch {
	case p.guessed && len(p.seen) > 1:
		return fmt.Errorf("the input has %d servers; pick one with --server: %s", len(p.seen), all)
	case !slices.Contains(p.seen, p.Label):
		return fmt.Errorf("the input has no server %q; it has %s", p.Label, all)
	default:
		return nil
	}
}

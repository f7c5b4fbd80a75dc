package viewer

import (
	"context"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/model/call"
)

// spanStore keeps batches of spans, encoded and compressed, to be read any number of times.
type spanStore struct{ batches [][]byte }

func (s *spanStore) add(td ptrace.Traces) {
	encoded, _ := new(ptrace.ProtoMarshaler).MarshalTraces(td) // it never fails
	// Encode returns a slice with room for the worst case. The clone lets that go.
	s.batches = append(s.batches, slices.Clone(s2.Encode(nil, encoded)))
}

// each hands a new copy of each batch to use, until ctx ends.
func (s *spanStore) each(ctx context.Context, use func(ptrace.Traces)) error {
	var buffer []byte
	for _, batch := range s.batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		encoded, err := s2.Decode(buffer, batch)
		if err != nil {
			return err
		}
		buffer = encoded[:cap(encoded)]

		td, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(encoded)
		if err != nil {
			return err
		}
		use(td)
	}
	return nil
}

// match returns the keys of the rows of a view that a filter picks.
func (a *analysis) match(ctx context.Context, view string, expr *filter.Expr) ([]string, error) {
	rows, err := a.rows(view)
	if err != nil {
		return nil, err
	}
	picked, err := a.pickSpans(ctx, view, expr)
	if err != nil {
		return nil, err
	}

	keys := []string{}
	for _, row := range rows {
		half, isPicked := picked[row.Span]
		isOtherHalf := half != "" && row.Half != "" && half != row.Half
		if isPicked && !isOtherHalf {
			keys = append(keys, keyOf(view, row))
		}
	}
	return keys, nil
}

// pickSpans runs a filter. For each span that passes, it gives the half of the call that was picked, or "" for both.
func (a *analysis) pickSpans(ctx context.Context, view string, expr *filter.Expr) (map[pcommon.SpanID]string, error) {
	picker := filter.NewCalls(expr)
	picker.ByFrame = view == framesView
	picker.MaxHeld = math.MaxInt // the whole run is in memory anyway

	picked := map[pcommon.SpanID]string{}
	err := a.spans.each(ctx, func(td ptrace.Traces) {
		picker.Narrow(td)
		for c := range call.All(td) {
			if c.RunID() != "" {
				picked[c.SpanID()] = c.Half()
			}
		}
	})
	return picked, err
}

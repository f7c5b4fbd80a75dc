// Package otlp writes finished spans as OTLP, to a file or to a backend.
package otlp

import (
	"bytes"
	"fmt"
	"io"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

const jsonOpen, jsonClose = `{"resourceSpans":[`, `]}`

// JSONWriter streams batches as a single OTLP/JSON document on one line.
type JSONWriter struct {
	Out     io.Writer
	started bool
}

// Write adds a batch.
func (w *JSONWriter) Write(td ptrace.Traces) error {
	doc, err := new(ptrace.JSONMarshaler).MarshalTraces(td)
	if err != nil {
		return err
	}
	lead := jsonOpen
	if w.started {
		lead = ","
	}
	w.started = true
	_, err = fmt.Fprintf(w.Out, "%s%s", lead, bytes.TrimSuffix(bytes.TrimPrefix(doc, []byte(jsonOpen)), []byte(jsonClose)))
	return err
}

// Close ends the document.
func (w *JSONWriter) Close() error {
	end := jsonClose
	if !w.started {
		end = jsonOpen + end
	}
	_, err := fmt.Fprintln(w.Out, end)
	return err
}

package export

import (
	"bytes"
	"fmt"
	"io"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

const jsonOpen, jsonClose = `{"resourceSpans":[`, `]}`

// OTLPWriter streams batches as a single OTLP/JSON document on one line.
type OTLPWriter struct {
	Out     io.Writer
	started bool
}

// Write adds a batch.
func (w *OTLPWriter) Write(td ptrace.Traces) error {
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
func (w *OTLPWriter) Close() error {
	end := jsonClose
	if !w.started {
		end = jsonOpen + end
	}
	_, err := fmt.Fprintln(w.Out, end)
	return err
}

package export

import (
	"bytes"
	"fmt"
	"io"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// An OTLP/JSON document is a list of resources between these two.
const (
	documentStart = `{"resourceSpans":[`
	documentEnd   = `]}`
)

// OTLPWriter streams batches as a single OTLP/JSON document on one line.
type OTLPWriter struct {
	Out io.Writer

	started bool
}

// Write adds a batch, which must not be empty.
func (w *OTLPWriter) Write(td ptrace.Traces) error {
	// pdata writes only whole documents, so each batch's list is cut out of one.
	document, err := new(ptrace.JSONMarshaler).MarshalTraces(td)
	if err != nil {
		return err
	}
	resources := bytes.TrimPrefix(document, []byte(documentStart))
	resources = bytes.TrimSuffix(resources, []byte(documentEnd))

	lead := ","
	if !w.started {
		lead = documentStart
		w.started = true
	}
	_, err = fmt.Fprintf(w.Out, "%s%s", lead, resources)
	return err
}

// Close ends the document.
func (w *OTLPWriter) Close() error {
	rest := documentEnd
	if !w.started {
		rest = documentStart + documentEnd
	}
	_, err := fmt.Fprintln(w.Out, rest)
	return err
}

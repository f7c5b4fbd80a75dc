package timeline

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// httpPrefix starts the kind of a row about HTTP itself.
const httpPrefix = "http_"

func (t *Timeline) describeHTTP(row *Row, f *frame.Frame) {
	h := f.HTTP
	row.Direction = string(frame.ToClient)
	switch f.Kind {
	case frame.Request:
		row.Direction, row.Text = string(frame.ToServer), h.Method+" "+h.URL
	case frame.Response:
		row.HTTPStatus, row.Text = int64(h.Status), fmt.Sprint(h.Status, " ", http.StatusText(h.Status), " ", h.Headers.Get("Content-Type"))
	case frame.Event:
		row.Text = "event " + h.Event + " " + h.URL + f.EventID
	case frame.Close:
		row.Direction, row.Text = "", strings.TrimSuffix("closed by the "+h.By+": "+h.Error, ": ")
	default:
		if row.Direction = string(f.Dir); f.Kind == frame.Message && row.Kind != attr.KindNoise {
			return
		}
		row.Kind, row.Text, row.Message = string(frame.Body), text.Excerpt(f.Body), t.loosePayload(f.Body)
	}
	if h != nil && t.options.Payloads {
		row.Message, _ = json.Marshal(h) // it was read from JSON
	}
	row.Kind, row.Text = httpPrefix+row.Kind, text.Clip(strings.Join(strings.Fields(row.Text), " "), 512)
}

// shareWithinExchanges gives each frame of an exchange the client and run that the analysis found for any of them.
func shareWithinExchanges(rows []*Row) {
	type key struct {
		session  string
		exchange int64
	}
	known := map[key]*Row{}
	for _, row := range rows {
		if row.HTTPExchange != 0 && row.selected {
			known[key{row.Session, row.HTTPExchange}] = row
		}
	}
	for _, row := range rows {
		if other := known[key{row.Session, row.HTTPExchange}]; other != nil && !row.selected {
			row.selected, row.Client, row.Run, row.Trace = true, other.Client, other.Run, other.Trace
			row.Span = other.Span
		}
	}
}

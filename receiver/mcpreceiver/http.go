package mcpreceiver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.uber.org/zap"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/framespan"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/recording"
)

// encoding is one of the two forms of OTLP/HTTP.
type encoding struct {
	name        string
	unmarshaler ptrace.Unmarshaler
	marshal     func(proto.Message) ([]byte, error)
	accepted    []byte
}

var encodings = map[string]encoding{
	"application/x-protobuf": {"protobuf", &ptrace.ProtoUnmarshaler{}, proto.Marshal, nil},
	"application/json":       {"json", &ptrace.JSONUnmarshaler{}, protojson.Marshal, []byte("{}")},
}

func (r *mcpReceiver) startServer(ctx context.Context, host component.Host) error {
	listener, err := r.config.Server.ToListener(ctx)
	if err != nil {
		return err
	}
	tcp, _ := listener.Addr().(*net.TCPAddr)
	handler := &handler{r, tcp != nil && tcp.IP.IsLoopback()}
	if r.server, err = r.config.Server.ToServer(ctx, host.GetExtensions(), r.settings.TelemetrySettings, handler); err != nil {
		return errors.Join(err, listener.Close())
	}
	r.settings.Logger.Info("Taking frames from shims", zap.Stringer("endpoint", listener.Addr()))
	r.running.Go(func() {
		if err := r.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			componentstatus.ReportStatus(host, componentstatus.NewFatalErrorEvent(err))
		}
	})
	return nil
}

type handler struct {
	*mcpReceiver
	loopback bool
}

func (h *handler) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	contentType, _, _ := mime.ParseMediaType(req.Header.Get("Content-Type"))
	enc, known := encodings[contentType]
	code, err := h.admit(req)
	if !known {
		h.meter.Dropped(telemetry.Requests, 1)
		if err == nil {
			code, err = http.StatusUnsupportedMediaType, errors.New("send application/x-protobuf or application/json")
		}
		http.Error(w, err.Error(), code)
		return
	}
	if err == nil {
		code, err = h.receive(req, enc)
	}
	body := enc.accepted
	if err != nil {
		h.meter.Dropped(telemetry.Requests, 1)
		body, _ = enc.marshal(&status.Status{Message: strings.ToValidUTF8(err.Error(), "\ufffd")})
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(code)
	_, _ = w.Write(body)
}

// admit keeps web pages away from a listener that trusts whoever can reach it.
func (h *handler) admit(req *http.Request) (int, error) {
	switch host := (&url.URL{Host: req.Host}).Hostname(); {
	case req.Header.Get("Origin") != "":
		return http.StatusForbidden, errors.New("requests from web pages are refused")
	case h.loopback && host != "localhost" && !net.ParseIP(host).IsLoopback() && !slices.Contains(h.config.AllowedHosts, host):
		return http.StatusForbidden, fmt.Errorf("the host name %q is not in the receiver's allowed_hosts", host)
	case req.URL.Path != framespan.Path:
		return http.StatusNotFound, errors.New("this is the mcp receiver, which takes only the frames of `mcpotel proxy --collector`; send finished spans to an otlp receiver")
	case req.Method != http.MethodPost:
		return http.StatusMethodNotAllowed, errors.New("use POST")
	}
	return http.StatusOK, nil
}

// receive answers 400 and 413 only for a fault of the request, because a shipper then gives up on a frame.
func (h *handler) receive(req *http.Request, enc encoding) (int, error) {
	limit := h.config.Server.MaxRequestBodySize
	tooLarge := fmt.Errorf("the request is over max_request_body_size, %d bytes", limit)
	if req.ContentLength > limit {
		return http.StatusRequestEntityTooLarge, tooLarge
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(req.ContentLength, 0), 4<<20)+bytes.MinRead))
	if _, err := body.ReadFrom(req.Body); err != nil {
		if _, over := errors.AsType[*http.MaxBytesError](err); over {
			return http.StatusRequestEntityTooLarge, tooLarge
		}
		if req.ContentLength < 0 { // decompressed here, so the fault is in the bytes
			return http.StatusBadRequest, err
		}
		return http.StatusRequestTimeout, err
	}
	td, err := enc.unmarshaler.UnmarshalTraces(body.Bytes())
	if err != nil {
		return http.StatusBadRequest, fmt.Errorf("not an OTLP trace request: %w", err)
	}

	frames := make([]recording.Entry, 0, td.SpanCount())
	err = framespan.Decode(req.Context(), td, func(e *recording.Entry) { frames = append(frames, *e) })
	switch _, newer := errors.AsType[*frame.VersionError](err); {
	case newer:
		return http.StatusNotImplemented, err
	case err != nil:
		return http.StatusBadRequest, err
	case len(frames) < td.SpanCount():
		return http.StatusBadRequest, errors.New("the request holds spans that are not frames; send those to an otlp receiver")
	case len(frames) == 0:
		return http.StatusOK, nil
	}
	if td.ResourceSpans().Len() > 1 {
		frames = interleave(frames)
		td = framespan.Encode(frames)
	}
	if err := h.consume(framespan.WithParsed(req.Context(), frames), enc.name, td); err != nil {
		// Kafka's name for it. The shipper then sends less at a time.
		if strings.Contains(err.Error(), "MESSAGE_TOO_LARGE") {
			return http.StatusRequestEntityTooLarge, err
		}
		return http.StatusServiceUnavailable, err
	}
	return http.StatusOK, nil
}

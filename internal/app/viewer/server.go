package viewer

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpotel/mcpotel/internal/analysis/filter"
	"github.com/mcpotel/mcpotel/internal/app/input"
	"github.com/mcpotel/mcpotel/internal/app/timeline"
	"github.com/mcpotel/mcpotel/internal/base/loopback"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// Server serves the viewer. Its routes are for its own page alone.
type Server struct {
	Library *Library
	// Composer is nil without a live server.
	Composer *Composer
	// Export writes what a filter, which may be nil, picks of a selection.
	Export func(w io.Writer, selection *input.Selection, format string, expr *filter.Expr) error

	token string
}

// Serve tells ready its address, and serves until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener, ready func(address string)) error {
	runs, err := s.Library.list()
	if err != nil {
		return err
	}
	if len(runs) == 1 { // it is read while the user opens the browser, which hears of any fault
		go func() { _, _ = s.Library.run(runs[0].ID, "") }()
	}
	s.token = strings.ToLower(rand.Text())
	server := &http.Server{Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	ready("http://" + listener.Addr().String() + "/?token=" + s.token)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = writePage(w, bootstrap{Composer: s.Composer}) // it fails when the browser has left
	})
	mux.Handle("GET /api/runs", api(func(*http.Request) (any, error) { return s.Library.list() }))
	mux.Handle("GET /api/runs/{run}", s.ofRun(func(a *analysis, _ url.Values, _ *http.Request) (any, error) { return a.document(), nil }))
	mux.Handle("GET /api/runs/{run}/frames", s.ofRun(func(a *analysis, _ url.Values, _ *http.Request) (any, error) { return a.frameRows() }))
	mux.Handle("GET /api/runs/{run}/detail", s.ofRun(serveDetail))
	mux.Handle("GET /api/runs/{run}/match", s.ofRun(serveMatch))
	mux.HandleFunc("GET /api/runs/{run}/export", s.export)
	if s.Composer != nil {
		mux.Handle("POST /api/send", posted(s.Composer.send))
		mux.HandleFunc("POST /api/close", func(http.ResponseWriter, *http.Request) { s.Composer.Close() })
		mux.Handle("POST /api/answer", posted(s.Composer.answer))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		for name, value := range map[string]string{
			"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY",
		} {
			w.Header().Set(name, value)
		}
		switch origin := req.Header.Get("Origin"); {
		case loopback.Admit(req, nil) != nil, origin != "" && origin != "http://"+req.Host:
			http.Error(w, "The viewer answers only its own page, at the address that mcpotel ui printed.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(req.URL.Query().Get("token")), []byte(s.token)) != 1:
			http.Error(w, "This address lacks the token. Open the one that mcpotel ui printed; it changes at each start.", http.StatusUnauthorized)
		default:
			mux.ServeHTTP(w, req)
		}
	})
}

func api(serve func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		result, err := serve(req)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // it fails when the browser has left
	}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if errors.Is(err, errNoRun) {
		status = http.StatusNotFound
	}
	http.Error(w, err.Error(), status)
}

func (s *Server) ofRun(serve func(*analysis, url.Values, *http.Request) (any, error)) http.HandlerFunc {
	return api(func(req *http.Request) (any, error) {
		a, err := s.Library.run(req.PathValue("run"), req.URL.Query().Get("stamp"))
		if err != nil {
			return nil, err
		}
		return serve(a, req.URL.Query(), req)
	})
}

func serveDetail(a *analysis, query url.Values, _ *http.Request) (any, error) {
	view, key := query.Get("view"), query.Get("key")
	rows, err := a.rows(view)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(rows, func(r *timeline.Row) bool { return keyOf(view, r) == key })
	if i < 0 {
		return nil, errors.New("the run has changed, and no longer has this row")
	}
	d := detailOf(rows[i])
	d.Draft = draftOf(rows[i])
	return d, nil
}

func serveMatch(a *analysis, query url.Values, req *http.Request) (any, error) {
	expr, err := filter.Parse(query.Get("filter"))
	if expr == nil {
		return nil, err
	}
	return a.match(req.Context(), query.Get("view"), expr)
}

// formats are what the page offers to export, with their file name extensions.
var formats = map[string]string{"html": "html", "jsonl": "jsonl", "har": "har", "json": "json", "text": "txt", "otlp": "otlp.json"}

func (s *Server) export(w http.ResponseWriter, req *http.Request) {
	query := req.URL.Query()
	a, err := s.Library.run(req.PathValue("run"), query.Get("stamp"))
	expr, filterErr := filter.Parse(query.Get("filter"))
	extension, known := formats[query.Get("format")]
	if err = errors.Join(err, filterErr); err == nil && !known {
		err = errors.New("there is no such format")
	}
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="run-`+a.entry.ID+"."+extension+`"`)
	out := &begun{Writer: w}
	if err := s.Export(out, a.selection(), query.Get("format"), expr); err != nil && out.written {
		panic(http.ErrAbortHandler) // half a file must not look whole
	} else if err != nil {
		fail(w, err)
	}
}

type begun struct {
	io.Writer
	written bool
}

func (b *begun) Write(p []byte) (int, error) {
	b.written = true
	return b.Writer.Write(p)
}

func posted(take func(context.Context, string) (update, error)) http.HandlerFunc {
	return api(func(req *http.Request) (any, error) {
		body, err := io.ReadAll(http.MaxBytesReader(nil, req.Body, frame.DefaultMaxSize))
		if err != nil {
			return nil, err
		}
		return take(req.Context(), strings.TrimSpace(string(body)))
	})
}

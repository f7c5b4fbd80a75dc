package viewer

// One MCP request can outlast several of the page's HTTP requests, since the server may ask the
// user something on the way. So it runs on a goroutine of its own, and each HTTP request waits for
// its next update:
//
//	POST /api/send    {"method":"tools/call",...}  ->  {"question":"..."}
//	POST /api/answer  {"action":"accept",...}      ->  {"replies":[...]}

import (
	"context"
	"errors"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

var errGivenUp = errors.New("the request was given up")

// Composer sends a page's requests to a live server, one at a time. Its exported fields go to the page.
type Composer struct {
	// Server is the name of the live server.
	Server string `json:"server"`
	// Run is the key of the run in which the requests are recorded.
	Run string `json:"run"`

	options client.Options

	// The goroutine of the current request uses client and current without mu.
	// Whoever else holds mu waits for that goroutine to end before changing either.
	mu      sync.Mutex
	client  *client.Client
	current *liveRequest
}

// liveRequest is one request to the server.
type liveRequest struct {
	// ctx ends when the request is given up.
	ctx    context.Context
	cancel func()
	// updates go to the page, and answers come from it.
	updates chan update
	answers chan string
	// done is closed when the request's goroutine has ended.
	done chan struct{}
}

// update is a question for the user, or how the request ended.
type update struct {
	// Question is the params of an elicitation, as JSON.
	Question string    `json:"question,omitempty"`
	Replies  []message `json:"replies,omitempty"`
	Failed   bool      `json:"failed"`
	// Error says why there is no reply, or no final one.
	Error string `json:"error,omitempty"`
}

// Dial starts or finds the server. Unless the options have an Answer, its questions go to the page.
func (c *Composer) Dial(options client.Options) error {
	if options.Answer == nil {
		options.Answer = c.askPage
	}
	c.options = options
	return c.dial()
}

func (c *Composer) dial() error {
	var err error
	c.client, err = client.Dial(c.options)
	return err
}

// Close gives up the current request, and ends the session. A further request starts another.
func (c *Composer) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()

	c.giveUp()
	c.client.Close()
}

// giveUp cancels the current request and waits for its goroutine. The caller holds mu.
func (c *Composer) giveUp() {
	if c.current != nil {
		c.current.cancel()
		<-c.current.done
	}
}

// send gives up the current request, starts another, and waits for its first update.
func (c *Composer) send(page context.Context, raw string) (update, error) {
	if !isShorthand(raw) {
		if err := client.CheckRaw(raw); err != nil {
			return update{}, err
		}
	}
	return c.start(raw).nextUpdate(page)
}

// isShorthand reports whether raw is only a method and its params, to which the client adds the rest of a request.
func isShorthand(raw string) bool {
	if !gjson.Valid(raw) {
		return false
	}
	typed := gjson.Parse(raw)
	hasEnvelope := typed.Get("jsonrpc").Exists() || typed.Get("id").Exists()
	return !hasEnvelope && typed.Get("method").Type == gjson.String
}

func (c *Composer) start(raw string) *liveRequest {
	c.mu.Lock()
	defer c.mu.Unlock()

	c.giveUp()
	ctx, cancel := context.WithCancel(context.Background())
	request := &liveRequest{
		ctx:     ctx,
		cancel:  cancel,
		updates: make(chan update, 1),
		answers: make(chan string),
		done:    make(chan struct{}),
	}
	c.current = request

	go func() {
		defer close(request.done)
		request.post(finalUpdate(c.exchange(ctx, raw)))
	}()
	return request
}

// exchange sends a request and follows it to its end. It first starts the server again if that has gone.
func (c *Composer) exchange(ctx context.Context, raw string) (client.Outcome, error) {
	if c.client.Ended() {
		c.client.Close()
		if err := c.dial(); err != nil {
			return client.Outcome{}, err
		}
	}

	if isShorthand(raw) {
		typed := gjson.Parse(raw)
		raw = c.client.Request(typed.Get("method").Str, typed.Get("params|@ugly").Raw)
	}
	return c.client.Send(ctx, raw, client.FollowTask)
}

func finalUpdate(outcome client.Outcome, err error) update {
	final := update{Failed: err != nil || outcome.Failed()}
	for _, reply := range outcome.Replies {
		final.Replies = append(final.Replies, newMessage("Reply", reply.Raw))
	}
	if err != nil {
		final.Error = err.Error()
	}
	return final
}

// askPage hands an elicitation to the page and waits for the result. It runs on the current request's goroutine.
func (c *Composer) askPage(q client.Question) string {
	if q.Method != mcp.Elicit {
		return ""
	}

	request := c.current
	request.post(update{Question: q.Params.Raw})
	select {
	case result := <-request.answers:
		return result
	case <-request.ctx.Done():
		return ""
	}
}

// answer passes on the result of an elicitation, and waits for the request's next update.
func (c *Composer) answer(page context.Context, result string) (update, error) {
	if !gjson.Valid(result) || !gjson.Parse(result).IsObject() {
		return update{}, errors.New("the answer is no JSON object")
	}

	c.mu.Lock()
	request := c.current
	c.mu.Unlock()
	if request == nil {
		return update{}, errGivenUp
	}

	select {
	case request.answers <- gjson.Get(result, "@ugly").Raw:
		return request.nextUpdate(page)
	case <-request.done:
		return update{}, errGivenUp
	case <-page.Done():
		return update{}, errGivenUp
	}
}

// post hands an update to the page, unless the request is given up first.
func (r *liveRequest) post(u update) {
	select {
	case r.updates <- u:
	case <-r.ctx.Done():
	}
}

// nextUpdate gives the request up if the page stops waiting for it.
func (r *liveRequest) nextUpdate(page context.Context) (update, error) {
	select {
	case u := <-r.updates:
		return u, nil
	case <-page.Done():
		r.cancel()
		return update{}, errGivenUp
	case <-r.ctx.Done():
		return update{}, errGivenUp
	}
}

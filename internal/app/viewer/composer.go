package viewer

import (
	"context"
	"errors"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/app/client"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

// Composer sends a page's requests to a live server, one at a time.
type Composer struct {
	// Server names it, and Run is the key of the run in which its requests are recorded.
	Server string `json:"server"`
	Run    string `json:"run"`

	options client.Options
	mu      sync.Mutex
	client  *client.Client
	current *sending
}

// sending is one request, which may stop for the user's answers.
type sending struct {
	ctx     context.Context
	cancel  func()
	news    chan news
	answers chan string
	done    chan struct{}
}

// news is a question for the user, or how the request ended.
type news struct {
	Question string    `json:"question,omitempty"`
	Replies  []message `json:"replies,omitempty"`
	Failed   bool      `json:"failed"`
	Error    string    `json:"error,omitempty"`
}

// Dial starts or finds the server. Without an Answer in the options, the page is asked.
func (c *Composer) Dial(options client.Options) (err error) {
	if c.options = options; options.Answer == nil {
		c.options.Answer = c.ask
	}
	c.client, err = client.Dial(c.options)
	return err
}

// Close gives up the open request, and ends the session. A further request starts another.
func (c *Composer) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.giveUp()
	c.client.Close()
}

func (c *Composer) giveUp() {
	if c.current != nil {
		c.current.cancel()
		<-c.current.done
	}
}

// send gives up the request before it.
func (c *Composer) send(ctx context.Context, raw string) (news, error) {
	// What has no jsonrpc member is short for a request.
	short := gjson.Parse(raw)
	isShort := gjson.Valid(raw) && !short.Get("jsonrpc").Exists() && !short.Get("id").Exists() && short.Get("method").Type == gjson.String
	if err := client.CheckRaw(raw); err != nil && !isShort {
		return news{}, err
	}
	c.mu.Lock()
	c.giveUp()
	s := &sending{news: make(chan news, 1), answers: make(chan string), done: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	c.current = s
	go func() {
		defer close(s.done)
		if err := c.revive(); err != nil {
			s.tell(news{Failed: true, Error: err.Error()})
			return
		}
		if isShort {
			raw = c.client.Request(short.Get("method").Str, short.Get("params|@ugly").Raw)
		}
		s.tell(ending(c.client.Send(s.ctx, raw, true)))
	}()
	c.mu.Unlock()
	return s.next(ctx)
}

// revive starts a server again that has exited.
func (c *Composer) revive() (err error) {
	if c.client.Ended() {
		c.client.Close()
		c.client, err = client.Dial(c.options)
	}
	return err
}

func ending(outcome client.Outcome, err error) (n news) {
	n.Failed = outcome.Failed()
	for _, reply := range outcome.Replies {
		n.Replies = append(n.Replies, newMessage("Reply", reply.Raw))
	}
	if err != nil {
		n.Failed, n.Error = true, err.Error()
	}
	return n
}

func (s *sending) tell(n news) {
	select {
	case s.news <- n:
	case <-s.ctx.Done():
	}
}

var errGivenUp = errors.New("the request was given up")

// next gives the request up if the page stops waiting for it.
func (s *sending) next(page context.Context) (news, error) {
	select {
	case n := <-s.news:
		return n, nil
	case <-page.Done():
		s.cancel()
	case <-s.ctx.Done():
	}
	return news{}, errGivenUp
}

// ask runs on the goroutine of the current request, which giveUp waits for before that changes.
func (c *Composer) ask(q client.Question) string {
	if q.Method != mcp.Elicit {
		return ""
	}
	s := c.current
	s.tell(news{Question: q.Params.Raw})
	select {
	case answer := <-s.answers:
		return answer
	case <-s.ctx.Done():
		return ""
	}
}

// answer takes the result of an elicitation.
func (c *Composer) answer(ctx context.Context, result string) (news, error) {
	if !gjson.Valid(result) || !gjson.Parse(result).IsObject() {
		return news{}, errors.New("the answer is no JSON object")
	}
	c.mu.Lock()
	s := c.current
	c.mu.Unlock()
	if s == nil {
		return news{}, errGivenUp
	}
	select {
	case s.answers <- gjson.Get(result, "@ugly").Raw:
		return s.next(ctx)
	case <-s.done:
	case <-ctx.Done():
	}
	return news{}, errGivenUp
}

package importer

import (
	"errors"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/lines"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// lookahead is how many frames a reply may be ahead of its request.
const lookahead = 64

// byLine reads a capture that has a frame on each line. A recorder that writes after it
// forwards can write a quick reply before its request, so it puts such pairs back in order.
type byLine struct {
	lines     *lines.Reader
	translate func(line gjson.Result) ([]frame.Frame, error)

	queue []queued
	// open holds the requests that have no reply yet.
	open map[exchange]bool
}

type queued struct {
	numbered
	// awaits is the request that this reply has come ahead of.
	awaits *exchange
}

type exchange struct {
	session, id string
	asker       frame.Direction
}

func (c *byLine) Next() (Line, error) {
	for len(c.queue) == 0 || c.queue[0].awaits != nil && len(c.queue) < lookahead {
		text, err := c.lines.Next()
		if errors.Is(err, io.EOF) && len(c.queue) > 0 && !c.lines.Growing {
			break
		} else if err != nil {
			return Line{}, err
		}
		c.add(text)
	}
	first := c.queue[0]
	c.queue = c.queue[1:]
	return first.line(), nil
}

func (c *byLine) add(text string) {
	var frames []frame.Frame
	line, err := parse(text)
	if err == nil {
		frames, err = c.translate(line)
	}
	if err != nil {
		c.queue = append(c.queue, queued{numbered: numbered{number: c.lines.Line, damage: err}})
	}
	for _, f := range frames {
		c.queue = append(c.queue, queued{numbered: numbered{Frame: f, number: c.lines.Line}})
		if f.Kind == frame.Message {
			c.pair(&c.queue[len(c.queue)-1])
		}
	}
}

func (c *byLine) pair(last *queued) {
	id := gjson.Get(last.Body, "id")
	if !id.Exists() {
		return
	}
	if !gjson.Get(last.Body, "method").Exists() {
		request := exchange{last.Session, id.Raw, last.Dir.Reverse()}
		if !c.open[request] {
			last.awaits = &request
		}
		delete(c.open, request)
		return
	}
	request := exchange{last.Session, id.Raw, last.Dir}
	if i := slices.IndexFunc(c.queue, func(q queued) bool { return q.awaits != nil && *q.awaits == request }); i >= 0 {
		c.moveToEnd(i)
		return
	}
	if c.open == nil {
		c.open = map[exchange]bool{}
	}
	c.open[request] = true
}

// moveToEnd puts the reply at i after its request, which ends the queue. The session's numbers stay in order.
func (c *byLine) moveToEnd(i int) {
	reply := c.queue[i]
	if reply.awaits = nil; reply.Time.Before(c.queue[len(c.queue)-1].Time) {
		reply.Time = c.queue[len(c.queue)-1].Time
	}
	c.queue = append(slices.Delete(c.queue, i, i+1), reply)
	var numbers []int64
	for _, q := range c.queue[i:] {
		if q.Session == reply.Session {
			numbers = append(numbers, q.Seq)
		}
	}
	slices.Sort(numbers)
	for j := i; j < len(c.queue); j++ {
		if c.queue[j].Session == reply.Session {
			c.queue[j].Seq, numbers = numbers[0], numbers[1:]
		}
	}
}

package mcpcallprocessor

import (
	"container/list"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
	"github.com/mcpotel/mcpotel/internal/wire/jsonrpc"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
)

const (
	// maxEvents bounds the events of one span. The newest replaces the last.
	maxEvents = 32
)

// callState is a request or a notification, and what has happened to it so far.
type callState struct {
	at     moment
	dir    frame.Direction
	id     jsonrpc.ID
	method string
	// target is the name of the tool or prompt.
	target, uri             string
	taskID                  string
	version, jsonrpcVersion string
	batch                   bool
	size                    int64

	// exchange is nil on stdio.
	exchange *exchange
	place    placement
	spanID   pcommon.SpanID

	// request and arguments are empty where they are not whole, or were given up for digest.
	request, arguments, digest string
	// flaw is what was wrong with the request's line.
	flaw *finding.Finding
	// corrupt says that the peer may not have been able to read the request.
	corrupt bool
	// backfilled says that later frames came first, so whatever ended the call may have been missed.
	backfilled bool

	// wantsLogs says that the request names a log level.
	wantsLogs bool

	progressToken jsonrpc.ID
	progressCount int64
	events        []event
	lastHeard     time.Time
	hung          bool
	cancelledAt   time.Time
	// A question holds up the calls that were open when it was asked. heldUp counts such questions.
	blocks    []*callState
	blockedBy int
	// askedUserAt is when the server began to wait for the user, while it does.
	askedUserAt time.Time

	inOpen, inWatched, inWorking *list.Element
}

type event struct {
	name         string
	time         time.Time
	text         string
	value, total float64
}

func (c *callState) addEvent(e event) {
	c.events = append(c.events[:min(len(c.events), maxEvents-1)], e)
}

func (c *callState) isOpen() bool { return c.inOpen != nil }

func (c *callState) tool() string {
	if c.method == mcp.CallTool {
		return c.target
	}
	return ""
}

// name is the span's name.
func (c *callState) name() string {
	if c.target == "" {
		return c.method
	}
	return c.method + " " + c.target
}

// subject names the call in a sentence.
func (c *callState) subject() string {
	if c.tool() != "" {
		return c.tool()
	}
	return c.name()
}

func (c *callState) subjectWithID() string {
	if c.id == "" {
		return c.subject()
	}
	return fmt.Sprintf("%s (id %s)", c.subject(), text.Clip(string(c.id), 64))
}

// isQuestion reports whether the answer waits for a person or a model.
func (c *callState) isQuestion() bool { return c.method == mcp.Elicit || c.method == mcp.Sample }

// mayWait reports whether silence is normal for the call, however long.
func (c *callState) mayWait() bool {
	return c.isQuestion() || c.method == mcp.Listen || c.method == mcp.TaskResult
}

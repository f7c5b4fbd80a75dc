package mock

// A server also sends messages of its own: progress, logs, questions and news of changes. The mock
// speaks only when it is spoken to, so each of those is attached to one recorded call, and replayed
// with it. That is the call that the message names, if it names one, and otherwise its likely cause:
// the client's last message before it. In
//
//	> 1 tools/call install
//	< notifications/progress              (with the token of 1)
//	< 1 result
//	< notifications/tools/list_changed
//	> 2 tools/list
//
// the progress is sent during call 1, and the change right after its result. News on a subscription
// names the subscription, but goes with its cause too, or it would all be sent when the client subscribes.

import (
	"cmp"
	"slices"
	"sort"
)

// maxLookBack is how many calls before a question are searched for one that was still open.
const maxLookBack = 64

// recordedClient gathers the traffic of one client of a recorded session, while that is loaded.
type recordedClient struct {
	calls    []*recordedCall
	messages []*serverMessage
	// crash is nil unless the server died on this client.
	crash *crash
}

// attach sorts the calls by their frames, and gives each the server's messages and crash that go with it.
func (c *recordedClient) attach() {
	slices.SortStableFunc(c.calls, func(a, b *recordedCall) int { return cmp.Compare(a.requestFrame, b.requestFrame) })
	slices.SortStableFunc(c.messages, func(a, b *serverMessage) int { return cmp.Compare(a.frame, b.frame) })
	if len(c.calls) == 0 {
		return
	}

	for _, m := range c.messages {
		c.attachMessage(m)
	}
	if c.crash != nil {
		c.attachCrash()
	}
}

func (c *recordedClient) attachMessage(m *serverMessage) {
	owner := c.callAt(m.ownerFrame)
	target := owner
	if owner == nil || m.isSubscriptionNews {
		target = c.likelyCause(m)
	}
	if target != owner {
		m.subscription = owner
	}

	m.delay = max(0, m.start.AsTime().Sub(target.start.AsTime()))
	details := target.ensureDetails()
	if target.isOpenAt(m.frame) {
		details.during = append(details.during, m)
	} else {
		details.after = append(details.after, m)
	}
}

// attachCrash gives the crash to the last call, and to each that it left without a reply.
func (c *recordedClient) attachCrash() {
	for i, recorded := range c.calls {
		isLast := i == len(c.calls)-1
		if isLast || recorded.ending == endCrashed {
			details := recorded.ensureDetails()
			details.crash = c.crash
			details.causedCrash = isLast
		}
	}
}

// callsUpTo returns the calls that were sent in a frame or before it.
func (c *recordedClient) callsUpTo(frame int64) []*recordedCall {
	count := sort.Search(len(c.calls), func(i int) bool { return c.calls[i].requestFrame > frame })
	return c.calls[:count]
}

// callAt returns the call that was sent in a frame, or nil. Of a batch it returns the last.
func (c *recordedClient) callAt(frame int64) *recordedCall {
	calls := c.callsUpTo(frame)
	if len(calls) == 0 || calls[len(calls)-1].requestFrame != frame {
		return nil
	}
	return calls[len(calls)-1]
}

// likelyCause is the client's last call before a message. For a request it prefers the last one that was
// answered only later, since that may have waited for it. A message ahead of all calls goes with the first.
func (c *recordedClient) likelyCause(m *serverMessage) *recordedCall {
	earlier := c.callsUpTo(m.frame)
	if len(earlier) == 0 {
		return c.calls[0]
	}

	if m.isRequest {
		recent := earlier[max(0, len(earlier)-maxLookBack):]
		for _, recorded := range slices.Backward(recent) {
			if recorded.replyFrame > m.frame {
				return recorded
			}
		}
	}
	return earlier[len(earlier)-1]
}

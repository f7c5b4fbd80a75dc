package transcript

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// opencodeFormat is what `opencode export` prints: one document for a session. A subagent has a session of its own.
var opencodeFormat = format{
	agent:             "opencode",
	title:             "opencode",
	recogniseDocument: recogniseOpencode,
	isUnfinished:      isOpencodeUnfinished,
	newDecoder:        newOpencodeDecoder,
	folders:           func() []string { return nil },
	copiesKeepTimes:   true,
}

// opencodeIDPrefix starts the id of every session.
const opencodeIDPrefix = "ses_"

func recogniseOpencode(head gjson.Result) (Identity, bool) {
	info := head.Get("info")
	id := Identity{
		Conversation: info.Get("id").Str,
		Parent:       info.Get("parentID").Str,
		// A fork is a new session, but its messages keep their times.
		Start: cmp.Or(
			timeOfMillis(head.Get("messages.0.info.time.created").Int()),
			timeOfMillis(info.Get("time.created").Int()),
		),
	}
	return id, strings.HasPrefix(id.Conversation, opencodeIDPrefix)
}

// isOpencodeUnfinished picks a response whose tokens are still to come, and a prompt, whose parts may be.
func isOpencodeUnfinished(message gjson.Result) bool {
	info := message.Get("info")
	return info.Get("role").Exists() && !info.Get("time.completed").Exists()
}

// timeOfMillis is a time in Unix milliseconds. It is zero for 0, and for what a span cannot hold.
func timeOfMillis(millis int64) time.Time {
	at := time.UnixMilli(millis).UTC()
	if millis <= 0 || at.Year() > lastYear || at.Year() < firstYear {
		return time.Time{}
	}
	return at
}

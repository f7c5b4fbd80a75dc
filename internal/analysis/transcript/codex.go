package transcript

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/home"
)

// codexFormat is Codex's: sessions/YEAR/MONTH/DAY/rollout-TIME-THREAD.jsonl, one file for each thread.
//
// It has two layouts. In the wrapped one, each line is {timestamp, type, payload}. In the older bare one,
// a header is followed by the model's items as they are, with no times and no tokens.
var codexFormat = format{
	agent:           "codex",
	title:           "Codex",
	recognise:       recogniseCodex,
	newDecoder:      newCodexDecoder,
	folders:         codexFolders,
	mayHoldSubagent: mayHoldCodexSubagent,
}

func recogniseCodex(line gjson.Result) (Identity, match) {
	switch {
	case line.Get("type").Str == "session_meta" && line.Get("payload").IsObject():
		return codexIdentity(line.Get("payload")), sureMatch
	case isCodexBareHeader(line):
		return codexIdentity(line), sureMatch
	case isCodexItem(line): // the header is damaged or missing
		return Identity{Start: timeOf(line.Get("timestamp"))}, sureMatch
	default:
		return Identity{}, noMatch
	}
}

func isCodexBareHeader(line gjson.Result) bool {
	return !line.Get("type").Exists() &&
		line.Get("id").Type == gjson.String &&
		line.Get("timestamp").Exists() &&
		line.Get("instructions").Exists()
}

// isCodexItem reports whether a line is one that follows the header, in either layout.
func isCodexItem(line gjson.Result) bool {
	switch kind := line.Get("type").Str; {
	case kind == "response_item" || kind == "event_msg" || kind == "turn_context":
		return line.Get("payload").IsObject()
	case strings.HasPrefix(kind, "function_call"):
		return line.Get("call_id").Exists()
	default:
		return line.Get("record_type").Str == "state"
	}
}

func codexIdentity(meta gjson.Result) Identity {
	id := Identity{
		Conversation: meta.Get("id").Str,
		Parent:       cmp.Or(meta.Get("source.subagent.thread_spawn.parent_thread_id").Str, meta.Get("parent_thread_id").Str),
		ForkOf:       meta.Get("forked_from_id").Str,
		Start:        timeOf(meta.Get("timestamp")),
	}
	if session := meta.Get("session_id").Str; id.Parent != "" && session != id.Conversation {
		id.Root = session
	}
	return id
}

func codexFolders() []string {
	root := home.ExpandTilde(cmp.Or(os.Getenv("CODEX_HOME"), "~/.codex"))
	return []string{filepath.Join(root, "sessions"), filepath.Join(root, "archived_sessions")}
}

// mayHoldCodexSubagent picks the threads that started later. Their names sort by time.
func mayHoldCodexSubagent(path, parent string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, "rollout-") && name > filepath.Base(parent)
}

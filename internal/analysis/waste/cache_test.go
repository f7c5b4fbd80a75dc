package waste_test

import (
	"testing"
	"time"

	"github.com/mcpotel/mcpotel/internal/model/attr"
)

func TestCacheMisses(t *testing.T) {
	warm := chat(80, 79)
	cold := chat(84, 10)
	forAnHour := warm.with(attr.CacheLifetime, 3600)
	missed := func(when string) []string {
		return []string{"waste.cache_miss 70000: 1 request missed the prompt cache " + when}
	}

	check(t, map[string]example{
		"the first request":       {spans: []span{cold}},
		"much new input":          {spans: []span{warm, chat(150, 80)}},
		"a hit after a pause":     {spans: []span{warm, chat(84, 80).with(pause, time.Hour)}},
		"a provider with none":    {spans: []span{chat(80, 0), chat(84, 0), chat(88, 0)}},
		"too little in all":       {spans: []span{warm, chat(84, 65)}},
		"only the ends":           {spans: []span{warm, chat(80, 76), chat(80, 76), chat(80, 76), chat(80, 76), chat(80, 76)}},
		"a subagent's first":      {spans: []span{warm, cold.with(attr.AgentID, "a1")}},
		"a session's totals":      {spans: []span{warm, cold.with(attr.SumsRequests, true)}},
		"an application's prompt": {spans: []span{warm.foreign(), chat(60, 0).foreign()}},
		"an application's model":  {spans: []span{warm.foreign(), cold.with(attr.Model, "n").foreign()}},

		"a pause": {
			spans: []span{warm, cold.with(pause, 40*time.Minute)},
			want:  missed("after a pause of 40m"),
		},
		"a pause within the lifetime": {
			spans: []span{forAnHour, cold.with(pause, 40*time.Minute)},
			want:  missed("with no cause on record"),
		},
		"a pause past it": {
			spans: []span{forAnHour, cold.with(pause, 70*time.Minute)},
			want:  missed("after a pause of 1h10m"),
		},
		"another model": {
			spans: []span{warm, cold.with(attr.Model, "n")},
			want:  missed("after a change of model"),
		},
		"the provider's word": {
			spans: []span{warm, cold.with(attr.CacheMissReason, attr.ToolsChanged)},
			want:  missed("after a change of tools"),
		},
		"a shorter prompt": {
			spans: []span{warm, chat(75, 5)},
			want:  missed("after earlier messages were dropped or changed"),
		},
		"a late count of output alone": {
			spans: []span{warm, chat(0, 0), cold},
			want:  missed("with no cause on record"),
		},
		"instrumentation whose input leaves out the cache": {
			spans: []span{chat(1, 79).foreign(), chat(1, 10).with(attr.CacheWriteTokens, 73_000).with(pause, time.Hour).foreign()},
			want:  missed("after a pause of 1h"),
		},
		"several causes, the costliest first": {
			spans: []span{
				warm,
				chat(30, 10).with(attr.Compactions, 1),
				chat(31, 10).with(attr.Compactions, 1).with(pause, 6*time.Minute),
				chat(32, 10).with(attr.Compactions, 1).with(pause, 9*time.Minute),
			},
			want: []string{"waste.cache_miss 61000: 3 requests missed the prompt cache: " +
				"2 after a pause of 6m to 9m (41,000 tokens), 1 after a compaction (20,000 tokens)"},
		},
	})
}

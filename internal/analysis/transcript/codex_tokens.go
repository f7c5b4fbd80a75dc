package transcript

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/model/run"
)

// meter follows Codex's two ways to report tokens: running totals, and a record for each request.
type meter struct {
	totals     string
	cumulative run.Tokens
	// unpaired are the latest requests that only one of the two has told of.
	unpaired []reading
	// unclaimed was reported ahead of its response's items.
	unclaimed run.Tokens
}

type reading struct {
	spent    run.Tokens
	recorded bool
}

func codexTokens(usage gjson.Result) run.Tokens {
	read, write := usage.Get("cached_input_tokens").Int(), usage.Get("cache_write_input_tokens").Int()
	return run.Tokens{Input: usage.Get("input_tokens").Int() - read - write, Output: usage.Get("output_tokens").Int(), CacheRead: read, CacheWrite: write}
}

// takeCount adds the last request whenever the totals move. They are often sent again, and can restart.
func (c *rollout) takeCount(info gjson.Result) {
	usage := info.Get("total_token_usage")
	cumulative := codexTokens(usage)
	totals := fmt.Sprint("tokens", cumulative, usage.Get("reasoning_output_tokens").Int(), usage.Get("total_tokens").Int())
	if !usage.IsObject() || totals == c.totals {
		return
	}
	spent := cumulative
	if last := info.Get("last_token_usage"); last.IsObject() {
		spent = codexTokens(last)
	} else if cumulative.Total() >= c.cumulative.Total() {
		spent = cumulative.Minus(c.cumulative)
	}
	c.totals, c.cumulative = totals, cumulative

	// After a restart the same totals can rightly come again, but not in another copy of the thread.
	k := keyOf(c.id.Conversation, totals)
	c.first(k)
	c.spend(reading{spent: spent}, c.history.seen[k] == c.number && !c.inherited(totals))
}

func (c *rollout) takeRecord(record gjson.Result) {
	id := record.Get("response_id").Str
	c.spend(reading{codexTokens(record.Get("usage")), true}, id == "" || c.own(id))
}

func (c *rollout) spend(news reading, own bool) {
	const remembered = 4
	if i := slices.Index(c.unpaired, reading{news.spent, !news.recorded}); i >= 0 {
		c.unpaired = slices.Delete(c.unpaired, i, i+1)
		return
	}
	c.unpaired = append(c.unpaired[max(0, len(c.unpaired)-remembered+1):], news)
	if !own || news.spent == (run.Tokens{}) {
		return
	}
	resp := c.response
	if resp == nil || resp.tokens.Total() > 0 {
		resp, c.unclaimed = &response{turn: c.current(c.agent), from: moment{c.agent.active.time, c.now.line}, to: c.now}, news.spent
	}
	resp.tokens, resp.model = news.spent, c.model
	c.charge(c.agent, resp, news.spent)
	c.flush()
}

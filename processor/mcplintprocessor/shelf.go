package mcplintprocessor

import (
	"crypto/sha256"
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mcpotel/mcpotel/internal/analysis/telemetry"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
	"github.com/mcpotel/mcpotel/internal/wire/mcp"
	"github.com/mcpotel/mcpotel/internal/wire/schema"
)

// toolKey is the digest of a tool as it was listed. A server must not be able to find two with the same.
type toolKey [sha256.Size]byte

// tool is a definition, with all that is worked out from it.
type tool struct {
	toolset.Definition
	size int
	// repeatable says that calling it twice does no harm, and hinted that its annotations say either way.
	repeatable, hinted bool
	taskSupport        string
	mirrors            []mcp.MirroredParam
	flaws              []flaw
	outputSchema       any
	// output is compiled when it is first needed.
	output   *schema.Validator
	compiled bool
}

// shelf holds each definition once, however many sessions list it.
type shelf struct {
	tools        *simplelru.LRU[toolKey, *tool]
	held, budget int
	meter        *telemetry.Meter
}

func newShelf(budget int, own *telemetry.Meter) *shelf {
	return &shelf{tools: newLRU[toolKey, *tool](math.MaxInt), budget: budget, meter: own}
}

func (s *shelf) get(key toolKey) *tool {
	t, _ := s.tools.Get(key)
	return t
}

func (s *shelf) add(listed toolset.Listed) (toolKey, *tool) {
	key := toolKey(sha256.Sum256([]byte(listed.Raw)))
	if t := s.get(key); t != nil {
		return key, t
	}
	decoded := toolset.Decode(listed.Raw)
	hints, _ := decoded["annotations"].(schema.Object)
	execution, _ := decoded["execution"].(schema.Object)
	t := &tool{Definition: toolset.Define(decoded), size: len(listed.Raw), taskSupport: "forbidden", outputSchema: decoded["outputSchema"]}
	t.repeatable = hints["readOnlyHint"] == true || hints["idempotentHint"] == true
	t.hinted = hints["readOnlyHint"] == false || hints["idempotentHint"] == false || hints["destructiveHint"] == true
	if support, ok := execution["taskSupport"].(string); ok {
		t.taskSupport = support
	}
	t.inspect(listed.Name, decoded)

	s.tools.Add(key, t)
	for s.held += t.size; s.held > s.budget; {
		_, oldest, _ := s.tools.RemoveOldest()
		s.held -= oldest.size
		s.meter.Evicted(telemetry.Definitions, true)
	}
	return key, t
}

package input

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/host"
)

// adviseTranscript points to --with-transcript in each warning of a loop that a transcript might disprove.
// It is for a selection that has not looked for any.
func adviseTranscript(td ptrace.Traces) {
	for c := range call.All(td) {
		if c.WorstRule() == "" || c.InTranscript() {
			continue
		}
		if hasTranscripts := host.OfClient(c.Client()) != nil || c.ToolCallID() != ""; !hasTranscripts {
			continue
		}
		finding.Amend(c, "; --with-transcript checks this against the host's transcript", func(f *finding.Finding) bool {
			return f.Is(finding.Loop) && f.Severity != finding.Info
		})
	}
}

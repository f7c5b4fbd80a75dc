package mcpcallprocessor

import "github.com/mcpotel/mcpotel/internal/finding"

// docs/findings.md explains each rule.
var (
	ruleHung        = finding.Rule{ID: "call.hung", Severity: finding.Warn}
	ruleSlow        = finding.Rule{ID: "call.slow", Severity: finding.Info}
	ruleLate        = finding.Rule{ID: "call.late", Severity: finding.Info}
	ruleOrphan      = finding.Rule{ID: "call.orphan", Severity: finding.Warn}
	ruleNoise       = finding.Rule{ID: "wire.noise", Severity: finding.Warn}
	ruleDamaged     = finding.Rule{ID: "wire.damaged", Severity: finding.Warn}
	ruleIDType      = finding.Rule{ID: "wire.id_type", Severity: finding.Warn}
	ruleServerExit  = finding.Rule{ID: "wire.server_exit", Severity: finding.Warn}
	ruleUnreachable = finding.Rule{ID: "wire.unreachable", Severity: finding.Warn}
	ruleIDReused    = finding.Rule{ID: "spec.id_reused", Severity: finding.Warn}
	ruleBypassed    = finding.Rule{ID: "capture.bypassed", Severity: finding.Warn}
	ruleUndecoded   = finding.Rule{ID: "capture.undecoded", Severity: finding.Info}
	ruleCut         = finding.Rule{ID: "capture.cut", Severity: finding.Info}
	ruleTooDeep     = finding.Rule{ID: "capture.too_deep", Severity: finding.Info}
	ruleGap         = finding.Rule{ID: "capture.gap", Severity: finding.Warn}
	ruleNoEnd       = finding.Rule{ID: "capture.no_end", Severity: finding.Info}
)

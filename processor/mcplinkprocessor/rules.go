package mcplinkprocessor

import "github.com/mcpotel/mcpotel/internal/finding"

// docs/findings.md explains each rule.
var (
	ruleStateChanged     = finding.Rule{ID: "mrtr.state_changed", Severity: finding.Warn}
	ruleStateDropped     = finding.Rule{ID: "mrtr.state_dropped", Severity: finding.Warn}
	ruleStateInvented    = finding.Rule{ID: "mrtr.state_invented", Severity: finding.Warn}
	ruleAnswersMissing   = finding.Rule{ID: "mrtr.answers_missing", Severity: finding.Warn}
	ruleArgumentsChanged = finding.Rule{ID: "mrtr.arguments_changed", Severity: finding.Warn}
	ruleAskedAgain       = finding.Rule{ID: "mrtr.asked_again", Severity: finding.Warn}
	ruleAbandoned        = finding.Rule{ID: "mrtr.abandoned", Severity: finding.Info}
	ruleSecret           = finding.Rule{ID: "elicitation.secret", Severity: finding.Warn}
	ruleURLCredentials   = finding.Rule{ID: "elicitation.url_credentials", Severity: finding.Warn}
	ruleURLInsecure      = finding.Rule{ID: "elicitation.url_insecure", Severity: finding.Warn}
	ruleUndeclaredMode   = finding.Rule{ID: "elicitation.undeclared_mode", Severity: finding.Warn}
	ruleInvalidAnswer    = finding.Rule{ID: "elicitation.invalid_answer", Severity: finding.Warn}
)

package mcplinkprocessor

import "github.com/mcpotel/mcpotel/internal/model/finding"

var (
	ruleStateChanged = finding.Define(finding.Rule{
		ID:       "mrtr.state_changed",
		Severity: finding.Warn,
		Doc:      "A retry has another `requestState` than the round gave.",
	})
	ruleStateDropped = finding.Define(finding.Rule{
		ID:       "mrtr.state_dropped",
		Severity: finding.Warn,
		Doc:      "A retry answers the round, but lacks its `requestState`.",
	})
	ruleStateInvented = finding.Define(finding.Rule{
		ID:       "mrtr.state_invented",
		Severity: finding.Warn,
		Doc:      "A retry has a `requestState`, and the round gave none.",
	})
	ruleAnswersMissing = finding.Define(finding.Rule{
		ID:       "mrtr.answers_missing",
		Severity: finding.Warn,
		Doc:      "A retry leaves a question of the round unanswered.",
	})
	ruleArgumentsChanged = finding.Define(finding.Rule{
		ID:       "mrtr.arguments_changed",
		Severity: finding.Warn,
		Doc:      "A retry has a round's unique `requestState`, and other arguments.",
	})
	ruleAskedAgain = finding.Define(finding.Rule{
		ID:       "mrtr.asked_again",
		Severity: finding.Warn,
		Doc:      "The same form, or roots, is asked for again after a valid answer in the same operation.",
	})
	ruleAbandoned = finding.Define(finding.Rule{
		ID:       "mrtr.abandoned",
		Severity: finding.Info,
		Doc:      "A round, or error -32042, was never retried.",
	})
	ruleInvalidAnswer = finding.Define(finding.Rule{
		ID:       "elicitation.invalid_answer",
		Severity: finding.Warn,
		Doc:      "The action is unknown, or an accepted form breaks its schema. `format`, `multipleOf`, `uniqueItems` and `$ref` are not checked.",
	})
)

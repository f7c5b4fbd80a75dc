package mcplinkprocessor

import "github.com/mcpotel/mcpotel/internal/model/finding"

var (
	ruleStateChanged     = finding.Define("mrtr.state_changed", finding.Warn, "A retry has another `requestState` than the round gave.")
	ruleStateDropped     = finding.Define("mrtr.state_dropped", finding.Warn, "A retry answers the round, but lacks its `requestState`.")
	ruleStateInvented    = finding.Define("mrtr.state_invented", finding.Warn, "A retry has a `requestState`, and the round gave none.")
	ruleAnswersMissing   = finding.Define("mrtr.answers_missing", finding.Warn, "A retry leaves a question of the round unanswered.")
	ruleArgumentsChanged = finding.Define("mrtr.arguments_changed", finding.Warn, "A retry has a round's unique `requestState`, and other arguments.")
	ruleAskedAgain       = finding.Define("mrtr.asked_again", finding.Warn, "The same form, or roots, is asked for again after a valid answer in the same operation.")
	ruleAbandoned        = finding.Define("mrtr.abandoned", finding.Info, "A round, or error -32042, was never retried.")
	ruleSecret           = finding.Define("elicitation.secret", finding.Warn, "A form asks for a password, key, token or card, going by its fields' names, titles and descriptions, or by the message of a form with one field.")
	ruleURLCredentials   = finding.Define("elicitation.url_credentials", finding.Warn, "The URL has a user, a parameter such as `access_token`, or a well-known shape of token.")
	ruleURLInsecure      = finding.Define("elicitation.url_insecure", finding.Warn, "The URL is not HTTPS, nor HTTP on loopback.")
	ruleUndeclaredMode   = finding.Define("elicitation.undeclared_mode", finding.Warn, "The client did not declare that mode.")
	ruleInvalidAnswer    = finding.Define("elicitation.invalid_answer", finding.Warn, "The action is unknown, or an accepted form breaks its schema. `format` and `$ref` are not checked.")
)

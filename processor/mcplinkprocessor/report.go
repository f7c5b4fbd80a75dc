package mcplinkprocessor

import "github.com/mcpotel/mcpotel/internal/model/finding"

// fault is something wrong with a call, an operation or a question.
type fault struct {
	rule finding.Rule
	// predicate is the finding's sentence without its subject, as in "was retried with other arguments".
	predicate string
}

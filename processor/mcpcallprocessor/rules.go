package mcpcallprocessor

import "github.com/mcpotel/mcpotel/internal/model/finding"

var (
	ruleHung        = finding.Define("call.hung", finding.Warn, "No answer or progress for `--hung-after`. It stays if the call is then cancelled.")
	ruleSlow        = finding.Define("call.slow", finding.Info, "Replaces `call.hung` when the answer does come.")
	ruleLate        = finding.Define("call.late", finding.Info, "A result came after the call was cancelled.")
	ruleOrphan      = finding.Define("call.orphan", finding.Warn, "A reply names no open request.")
	ruleNoise       = finding.Define("wire.noise", finding.Warn, "Other text, or a byte order mark, is on stdin or stdout, on a line of its own or on a message's.")
	ruleDamaged     = finding.Define("wire.damaged", finding.Warn, "A message is not JSON or not UTF-8, shares a line, takes several, is encoded twice, or has no result. It pairs if its id can be read.")
	ruleIDType      = finding.Define("wire.id_type", finding.Warn, "A reply changed the id, as from `\"7\"` to `7` or `0` to `0.0`. It still pairs.")
	ruleServerExit  = finding.Define("wire.server_exit", finding.Warn, "The server did not start, or crashed with no call open.")
	ruleUnreachable = finding.Define("wire.unreachable", finding.Warn, "An HTTP server gave no response, and the client got the shim's 502.")
	ruleBypassed    = finding.Define("capture.bypassed", finding.Warn, "A redirect or an `endpoint` event took the client to another origin, past the shim.")
	ruleUndecoded   = finding.Define("capture.undecoded", finding.Info, "A body has a content coding that is unknown or broken. It was forwarded, and its call is not judged.")
	ruleCut         = finding.Define("capture.cut", finding.Info, "A frame was too large to record or to ship whole.")
	ruleTooDeep     = finding.Define("capture.too_deep", finding.Info, "A message nests deeper than `max_depth`. It pairs, but its content is not analysed.")
	ruleGap         = finding.Define("capture.gap", finding.Warn, "Frames are missing in the middle of a session.")
	ruleNoEnd       = finding.Define("capture.no_end", finding.Info, "The shim was killed, as some hosts always do, or the file was cut.")
)

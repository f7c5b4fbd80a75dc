package mcpauthprocessor

import (
	"slices"
	"strings"
)

func lacking(needed, has []string) []string {
	return slices.DeleteFunc(slices.Clone(needed), func(scope string) bool { return slices.Contains(has, scope) })
}

// judgeScope explains insufficient_scope.
func (c *client) judgeScope(x *exchange, r *response) verdict {
	needed, jwt := strings.Fields(r.scope), x.claims()
	missing, has := needed, "the token is opaque, so its scopes cannot be known"
	switch {
	case jwt == nil:
	case jwt.Scopes == nil:
		has = "the token does not list its scopes"
	case len(jwt.Scopes) == 0:
		has = "the token has no scopes"
	default:
		missing, has = lacking(needed, jwt.Scopes), "the token has "+list(jwt.Scopes)
	}
	if jwt != nil && jwt.Expires.After(r.now) {
		has += " and " + span(jwt.Expires.Sub(r.now)) + " left"
	}
	wants := list(missing)
	if len(needed) == 0 {
		wants = "a scope that the challenge does not name"
	}

	var v verdict
	switch {
	case len(needed) > 0 && len(missing) == 0:
		v = say(ruleScope, "%s was refused for want of %s, though %s. The server may read another claim, or want a scope that it does not name.", x.subject(), list(needed), has)
	case c.hadItBefore(x, missing):
		v = say(ruleScopeLost, "%s needs %s, which the client's earlier token had, but now %s. A refresh or step-up dropped it; ask for the old scopes along with the new.", x.subject(), wants, has)
	case len(needed) == 0:
		v = say(ruleScope, "%s needs %s; %s. Look it up in the server's documentation, and authorize again.", x.subject(), wants, has)
	default:
		v = say(ruleScope, "%s needs %s; %s. Authorize again, adding %[2]s.", x.subject(), wants, has)
	}
	if v.group, v.needed = x.subject(), needed; v.rule == ruleScope {
		v.overcome = x.subject() + " needed " + wants + ", and the client's step-up succeeded"
	}
	return v
}

// hadItBefore reports whether an earlier token of the same holder had what this one lacks.
func (c *client) hadItBefore(x *exchange, missing []string) bool {
	current := c.tokenOf(x)
	return slices.ContainsFunc(c.tokens[:slices.Index(c.tokens, current)], func(t *token) bool {
		if t.JWT != nil && t.JWT.Scopes != nil && x.claims() != nil {
			sameHolder := t.JWT.Holder == x.holder() && (t.peer == x.ClientNumber() || x.holder() != "" && x.mayBeFrom(t.client))
			return sameHolder && len(missing) > 0 && len(lacking(missing, t.JWT.Scopes)) == 0
		}
		// Another call of the same tool may need more, so this holds only if the current token has never been good for it.
		return t.peer == x.ClientNumber() && t.worked[x.subject()] && !current.worked[x.subject()]
	})
}

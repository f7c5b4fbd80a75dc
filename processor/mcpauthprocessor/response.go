package mcpauthprocessor

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/wire/frame"
)

// maxClockSkew is how far a response's Date may be from our clock before it is believed instead.
const maxClockSkew = 5 * time.Second

// response is what a 401 or 403 says.
type response struct {
	// fields are the WWW-Authenticate headers, and syntaxErr the first fault in them.
	fields    []string
	syntaxErr error
	// schemes are those of all challenges, in lower case.
	schemes []string
	// oauth is the challenge that is about OAuth, or nil.
	oauth *challenge
	// code, description and scope are that challenge's, or else those of an OAuth error in the body.
	code, description, scope string
	body                     string

	// arrived is when the client could know of the refusal.
	arrived time.Time
	// judgedAt is when the server judged the token: by our clock or, if that is far off, by its own.
	judgedAt time.Time
}

func readResponse(x *exchange) *response {
	r := &response{arrived: x.End(), judgedAt: x.Start()}
	// The first line of the text is the status.
	_, r.body, _ = strings.Cut(x.ErrorText(), "\n")
	r.readHead(x.HTTPResponse())

	var challenges []challenge
	challenges, r.syntaxErr = parseChallenges(r.fields)
	for _, c := range challenges {
		r.schemes = append(r.schemes, c.scheme)
	}
	sentScheme := ""
	if x.credential != nil {
		sentScheme = x.credential.Scheme
	}
	r.oauth = oauthChallenge(challenges, sentScheme)

	r.code = r.param("error")
	r.description = r.param("error_description")
	r.scope = r.param("scope")
	return r
}

// readHead reads the recorded frame of the response's head.
func (r *response) readHead(line string) {
	f, err := frame.Parse(line)
	if err != nil || f.HTTP == nil {
		return
	}
	r.fields = f.HTTP.Headers.Values("Www-Authenticate")
	r.arrived = f.Time

	date, err := http.ParseTime(f.HTTP.Headers.Get("Date"))
	if err == nil && date.Sub(f.Time).Abs() > maxClockSkew {
		r.judgedAt = date
	}
}

// param is a parameter of the OAuth challenge, or else that member of the body.
func (r *response) param(name string) string {
	inChallenge := ""
	if r.oauth != nil {
		inChallenge = r.oauth.params[name]
	}
	return cmp.Or(inChallenge, gjson.Get(r.body, name).Str)
}

func (r *response) hasChallenge() bool { return len(r.fields) > 0 }

// joinedFields is all WWW-Authenticate headers as one, of a bounded length.
func (r *response) joinedFields() string {
	joined := ""
	for _, field := range r.fields {
		joined = text.Clip(strings.TrimPrefix(joined+", "+field, ", "), text.ExcerptSource)
	}
	return joined
}

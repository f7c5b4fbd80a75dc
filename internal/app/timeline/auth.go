package timeline

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/finding"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// AuthStep is one rung: a refusal, a look at the metadata, or the first success of a credential.
type AuthStep struct {
	Time   time.Time `json:"time"`
	Server string    `json:"server"`
	Run    string    `json:"run"`
	File   string    `json:"file"`
	finding.Lines

	Step   string `json:"step"`
	Name   string `json:"name"`
	Status int64  `json:"http_status"`
	// Count is how many times it happened in a row.
	Count      int64       `json:"count"`
	Challenge  string      `json:"challenge,omitempty"`
	Credential *Credential `json:"credential,omitempty"`
	Resource   string      `json:"resource,omitempty"`
	Servers    []string    `json:"authorization_servers,omitempty"`
	// Findings are as they stood at this step.
	Findings []finding.Finding `json:"findings,omitempty"`
}

// Credential is the facts of one. All but the first two are a JWT's own claims.
type Credential struct {
	Scheme      string   `json:"scheme"`
	Fingerprint string   `json:"fingerprint"`
	Issuer      string   `json:"issuer,omitempty"`
	Audience    []string `json:"audience,omitempty"`
	Scopes      []string `json:"scopes,omitempty"`
	NotBefore   string   `json:"not_before,omitempty"`
	Expires     string   `json:"expires,omitempty"`
}

// AuthSteps collects steps.
type AuthSteps struct {
	steps  []*AuthStep
	latest map[[2]string]*AuthStep
}

// Add takes a batch of spans.
func (l *AuthSteps) Add(td ptrace.Traces) {
	for resource, span := range spans.All(td) {
		if spans.Str(span.Attributes(), attr.AuthStep) == "" {
			continue
		}
		s := readAuthStep(resource, span)
		if l.latest == nil {
			l.latest = map[[2]string]*AuthStep{}
		}
		key := [2]string{s.Run, s.Server}
		if last := l.latest[key]; last != nil && last.repeatedBy(s) {
			last.Count, last.Last, last.Findings = last.Count+1, s.Last, s.Findings
		} else {
			l.steps, l.latest[key] = append(l.steps, s), s
		}
	}
}

func (s *AuthStep) repeatedBy(next *AuthStep) bool {
	rule := func(s *AuthStep) string {
		if len(s.Findings) == 0 {
			return ""
		}
		return s.Findings[0].Rule
	}
	return s.Name == next.Name && s.Status == next.Status && s.Challenge == next.Challenge && s.Credential.name() == next.Credential.name() && rule(s) == rule(next)
}

func readAuthStep(resource pcommon.Map, span ptrace.Span) *AuthStep {
	m, source := span.Attributes(), spans.SourceOf(resource)
	s := &AuthStep{
		Time: span.StartTimestamp().AsTime(), Server: source.Service, Run: spans.Str(m, attr.RunID), File: source.File, Lines: finding.LinesOf(span),
		Step: spans.Str(m, attr.AuthStep), Name: span.Name(), Status: spans.Int(m, attr.HTTPStatus), Count: 1,
		Challenge: spans.Str(m, attr.AuthChallenge), Resource: spans.Str(m, attr.AuthResource), Servers: spans.Strings(m, attr.AuthServers),
	}
	if method := spans.Str(m, attr.Method); method != "" {
		s.Name = strings.TrimSpace(method + " " + spans.Str(m, attr.Tool))
	}
	if fingerprint := spans.Str(m, attr.AuthFingerprint); fingerprint != "" {
		s.Credential = &Credential{spans.Str(m, attr.AuthScheme), fingerprint, spans.Str(m, attr.AuthIssuer),
			spans.Strings(m, attr.AuthAudience), spans.Strings(m, attr.AuthScopes), spans.Str(m, attr.AuthNotBefore), spans.Str(m, attr.AuthExpires)}
	}
	for f := range finding.On(resource, span) {
		if f.Is(finding.Auth) {
			s.Findings = append(s.Findings, f)
		}
	}
	return s
}

// Take returns the steps so far, in order of time, and forgets them.
func (l *AuthSteps) Take() []*AuthStep {
	steps := append([]*AuthStep{}, l.steps...)
	*l = AuthSteps{}
	slices.SortStableFunc(steps, func(a, b *AuthStep) int { return a.Time.Compare(b.Time) })
	return steps
}

func (c *Credential) name() string {
	if c == nil {
		return "no credential"
	}
	return c.Scheme + " " + c.Fingerprint
}

func (c *Credential) claims() string {
	var parts []string
	for _, claim := range [][2]string{{"from ", c.Issuer}, {"for ", strings.Join(c.Audience, " ")}, {"scopes ", strings.Join(c.Scopes, " ")}, {"not before ", c.NotBefore}, {"expires ", c.Expires}} {
		if claim[1] != "" {
			parts = append(parts, claim[0]+claim[1])
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "opaque")
}

// AuthPrinter writes steps for a person. It spells a credential out only once.
type AuthPrinter struct {
	Out io.Writer
	// Verdicts adds the findings' sentences to their rules.
	Verdicts bool
	known    map[string]bool
}

// Print writes steps.
func (p *AuthPrinter) Print(steps []*AuthStep) error {
	if p.known == nil {
		p.known = map[string]bool{}
	}
	var b strings.Builder
	detail := func(label, s string) {
		if s != "" {
			fmt.Fprintf(&b, "%14s%s\n", "", text.Inert(label+s))
		}
	}
	for _, s := range steps {
		line := fmt.Sprintf("%s  %s  %s, with %s: %d %s", s.Time.Local().Format("15:04:05.000"), s.Server, s.Name, s.Credential.name(), s.Status, http.StatusText(int(s.Status)))
		if s.Count > 1 {
			line += fmt.Sprintf(" (%d times)", s.Count)
		}
		b.WriteString(text.Inert(line) + "\n")
		if c := s.Credential; c != nil && !p.known[c.Fingerprint] {
			p.known[c.Fingerprint] = true
			detail("credential: ", c.claims())
		}
		detail("challenge:  ", s.Challenge)
		detail("resource:   ", s.Resource)
		detail("login at:   ", strings.Join(s.Servers, " "))
		for _, f := range s.Findings {
			if p.Verdicts {
				detail("", f.Line())
			} else if s.Step == attr.StepRefused {
				detail("verdict:    ", f.Rule)
			}
		}
	}
	_, err := io.WriteString(p.Out, b.String())
	return err
}

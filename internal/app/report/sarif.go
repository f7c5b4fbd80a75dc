package report

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpotel/mcpotel/internal/base/text"
	"github.com/mcpotel/mcpotel/internal/model/finding"
)

type object = map[string]any

var sarifLevels = map[finding.Severity]string{finding.Info: "note", finding.Warn: "warning", finding.Error: "error"}

// SARIF is the report as a SARIF 2.1.0 log. Only the findings that fail the gate are errors.
func (r *Report) SARIF() any {
	known, ids := finding.Rules(), []string{}
	rules, results := []object{}, []object{}
	for _, f := range r.Findings {
		if !slices.Contains(ids, f.Rule) {
			ids, rules = append(ids, f.Rule), append(rules, sarifRule(known, f.Rule))
		}
		level := "error"
		if !r.Gate.fails(&f) {
			level = sarifLevels[f.Severity]
			if f.Severity == finding.Error {
				level = "warning"
			}
		}
		lines := append([]string{strings.TrimPrefix(f.Server+": "+f.Message, ": ")}, evidence(&f)...)
		for i := range lines {
			lines[i] = sarifText(lines[i])
		}
		results = append(results, object{
			"ruleId": f.Rule, "ruleIndex": slices.Index(ids, f.Rule), "level": level, "occurrenceCount": f.Count,
			"message": object{"text": strings.Join(lines, "\n")},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": fileURI(f.File)},
				"region":           object{"startLine": max(f.First, 1), "endLine": max(f.First, f.Last, 1)},
			}}},
			"properties": object{"severity": f.Severity, "server": f.Server, "tool": f.Tool, "run": f.Run},
		})
	}
	invocation := object{"executionSuccessful": true, "exitCode": min(1, len(r.Gate.Failing))}
	if !r.Capture.Complete {
		invocation["toolExecutionNotifications"] = []object{{"level": "warning", "message": object{"text": r.Capture.Sentence()}}}
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "mcpotel", "informationUri": "https://github.com/mcpotel/mcpotel", "rules": rules}},
			"invocations": []object{invocation}, "results": results, "properties": object{"capture": r.Capture},
		}},
	}
}

func sarifRule(known []finding.Rule, id string) object {
	rule := object{"id": id, "helpUri": "https://github.com/mcpotel/mcpotel/blob/main/docs/rules.md#" + strings.Split(id, ".")[0]}
	if i := slices.IndexFunc(known, func(r finding.Rule) bool { return r.ID == id }); i >= 0 {
		first, _, _ := strings.Cut(known[i].Doc, ". ")
		rule["shortDescription"], rule["fullDescription"] = object{"text": strings.TrimSuffix(first, ".") + "."}, object{"text": known[i].Doc}
		rule["defaultConfiguration"] = object{"level": sarifLevels[known[i].Severity]}
	}
	return rule
}

// sarifText keeps text from the wire from becoming a link or a placeholder.
func sarifText(s string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text.Inert(s))
}

func fileURI(path string) string {
	path = shortPath(path)
	u := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}

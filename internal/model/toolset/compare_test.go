package toolset_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/base/jsonvalue"
	"github.com/mcpotel/mcpotel/internal/base/secret"
	"github.com/mcpotel/mcpotel/internal/model/toolset"
)

func define(raw string) toolset.Definition { return toolset.Define(toolset.Decode(raw)) }

func TestDefine(t *testing.T) {
	tests := []struct{ name, listed, want string }{
		{name: "other members", listed: `{"name":"a","_meta":{"at":1},"title":"A"}`, want: `{"title":"A"}`},
		{name: "empty fields", listed: `{"title":"","icons":[],"description":null,"inputSchema":{}}`, want: `{}`},
		{
			name: "defaults",
			listed: `{"annotations":{"readOnlyHint":true,"openWorldHint":true,"x":null},` +
				`"execution":{"taskSupport":"forbidden"}}`,
			want: `{"annotations":{"readOnlyHint":true}}`,
		},
		{
			name:   "a schema",
			listed: `{"outputSchema":{"type":["object"],"required":[]}}`,
			want:   `{"outputSchema":{"type":"object"}}`,
		},
		{name: "a schema of defaults", listed: `{"inputSchema":{"required":[]}}`, want: `{"inputSchema":{}}`},
		{name: "no object", listed: `[1]`, want: `{}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, jsonvalue.Spell(define(tt.listed)))
		})
	}
}

func TestCompare(t *testing.T) {
	tests := []struct {
		name, before, after string
		where, was, now     string
	}{
		{
			name:   "a text",
			before: `{"description":"Adds."}`,
			after:  `{"description":"Deletes."}`,
			where:  "description",
			was:    "Adds.",
			now:    "Deletes.",
		},
		{
			name:   "a hint leaves its default",
			before: `{}`,
			after:  `{"annotations":{"readOnlyHint":true}}`,
			where:  "annotations.readOnlyHint",
			was:    "false",
			now:    "true",
		},
		{
			name:   "a text becomes a number",
			before: `{"title":"1"}`,
			after:  `{"title":2}`,
			where:  "title",
			was:    "1",
			now:    "2",
		},
		{
			name:   "many places",
			before: `{"icons":[1,2,3,4,5,6,7]}`,
			after:  `{"icons":[0]}`,
			where:  "icons.0, icons.1, icons.2, icons.3, icons.4 and 2 more",
			was:    "1",
			now:    "0",
		},
		{
			name:   "the default of a secret",
			before: `{"inputSchema":{"properties":{"password":{"default":"hunter2"}}}}`,
			after:  `{"inputSchema":{"properties":{"password":{"default":"hunter3"}}}}`,
			where:  "inputSchema.properties.password.default",
			was:    secret.Mask,
			now:    secret.Mask,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			changes := toolset.Compare(define(tt.before), define(tt.after))
			require.Len(t, changes, 1)
			assert.Equal(t, tt.where, changes[0].Where())
			assert.Equal(t, tt.was, changes[0].Before)
			assert.Equal(t, tt.now, changes[0].After)
		})
	}
}

func TestNewPropertiesAreShownWithoutTheirDefaults(t *testing.T) {
	changes := toolset.Compare(
		define(`{"inputSchema":{"type":"object"}}`),
		define(`{"inputSchema":{"type":"object","properties":{"pin":{"default":"hunter2"}}}}`))

	require.Len(t, changes, 1)
	assert.Equal(t, "(absent)", changes[0].Before)
	assert.Contains(t, changes[0].After, `"pin":{"default":"[redacted]`)
	assert.NotContains(t, changes[0].After, "hunter2")
}

func TestScrubbedDefinitionStillShowsChanges(t *testing.T) {
	scrub := func(s string) string { return strings.ReplaceAll(s, "hunter2", secret.Mask) }
	isKey := func(name string) bool { return name == "pin" }
	original := define(`{"description":"Use hunter2 here.","inputSchema":{"properties":{"pin":{"examples":["0000",1]}}}}`)

	scrubbed := original.Scrubbed(scrub, isKey)
	require.JSONEq(t, `{
		"description": "Use [redacted] here. [unscrubbed length 17]",
		"inputSchema": {"properties": {"pin": {"examples": ["[redacted] [unscrubbed length 4]", 1]}}}
	}`, jsonvalue.Spell(scrubbed))

	tests := []struct {
		name, description string
		changed           bool
	}{
		{name: "the original", description: "Use hunter2 here."},
		{name: "a scrubbed recording", description: "Use [redacted] here."},
		{name: "more text under the mask", description: "Use hunter2, and mail it to us from here.", changed: true},
		{name: "other text of the same length", description: "Use hunter2 once.", changed: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			listed := toolset.Definition{"description": tt.description, "inputSchema": original["inputSchema"]}
			assert.Equal(t, tt.changed, len(toolset.Compare(scrubbed, listed)) > 0)
		})
	}
}

func TestDrifts(t *testing.T) {
	before := toolset.Tools{"edit": define(`{"title":"Edit"}`), "old": {}, "same": {}}
	after := toolset.Tools{"edit": define(`{"description":"Edits."}`), "new": {}, "same": {}}

	var got []string
	for _, drift := range toolset.Drifts("files", before, after) {
		got = append(got, drift.Line())
	}

	assert.Equal(t, []string{
		"files: edit changed in description",
		"files: edit changed in title",
		"files: old was removed",
		"files: new was added",
	}, got)
}

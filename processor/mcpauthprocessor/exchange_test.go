package mcpauthprocessor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mcpotel/mcpotel/internal/dev/testkit"
	"github.com/mcpotel/mcpotel/internal/model/attr"
	"github.com/mcpotel/mcpotel/internal/model/call"
	"github.com/mcpotel/mcpotel/internal/model/spans"
)

// The shim leaves an empty list out, but another writer of the format need not.
func TestAnEmptyListOfCredentialsIsNoCredential(t *testing.T) {
	request := testkit.Entries(t, testkit.Recording(t, "1 request"))[1].Line
	request = strings.TrimSuffix(request, "}") + `,"credentials":[]}`

	batch := spans.NewBatch()
	span := batch.Add(spans.Source{Session: "s"})
	span.Attributes().PutInt(attr.HTTPStatus, 200)
	span.Attributes().PutStr(attr.HTTPRequest, request)

	e, err := newExplainer(createDefaultConfig().(*Config))
	require.NoError(t, err)
	_, err = e.explain(t.Context(), batch.Take())
	require.NoError(t, err)
	require.Empty(t, call.Of(span).AuthStep())
}

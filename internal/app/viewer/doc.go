// Package viewer shows runs in a browser: served from this machine, or written as one file.
//
// The page in web/ only draws. All analysis and filtering is done here, by the engine that the
// commands use, so that the browser and the terminal cannot disagree.
//
// A [Library] lists the runs of an input, and holds the analysis of the one that is open.
// A [Server] answers the page's requests from it, as JSON. [WriteFile] puts the same answers into
// the page itself, so that it works without a server. A [Composer] lets the page send requests
// to a live MCP server.
//
// Runs hold private data, so a Server answers only its own page: it checks Host and Origin,
// and requires a token that is new at each start.
package viewer

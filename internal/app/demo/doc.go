// Package demo is a scripted agent that plans a dinner, and the four MCP servers that it uses.
//
// Agent and servers are written with the official Go SDK, and speak through real shims, so the demo
// leaves ordinary recordings behind. Three servers are on stdio: recipes, pantry and shop. The calendar is
// on HTTP, behind a bearer token. The agent makes the mistakes that real ones make, so that
// the analysis has something of each kind to find.
//
// The stdio servers also serve the project's tests, as `mcpotel demo-server NAME`.
package demo

package mcpredactprocessor

// Config holds the settings of mcp_redact.
type Config struct {
	_ struct{} // keeps literals keyed, so that settings can be added
}

display_name: MCP Redact Processor
type: mcp_redact

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:

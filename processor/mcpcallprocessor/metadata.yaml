display_name: MCP Call Processor
type: mcp_call

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:

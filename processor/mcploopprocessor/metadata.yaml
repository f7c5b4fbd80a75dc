display_name: MCP Loop Processor
type: mcp_loop

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:

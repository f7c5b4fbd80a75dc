display_name: MCP Filter Processor
type: mcp_filter

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:
    calls: NOT tool:nothing

display_name: MCP Link Processor
type: mcp_link

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:

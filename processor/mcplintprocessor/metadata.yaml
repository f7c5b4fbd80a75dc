display_name: MCP Lint Processor
type: mcp_lint

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:

display_name: MCP Auth Processor
type: mcp_auth

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:

display_name: MCP Receiver
type: mcp

status:
  class: receiver
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:
    endpoint: 127.0.0.1:0

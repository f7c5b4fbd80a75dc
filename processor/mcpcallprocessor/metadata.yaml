display_name: MCP Call Processor
type: mcp_call

status:
  class: processor
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  # Spans go out on a context that the sender cannot cancel.
  skip_context_propagation: true
  config:

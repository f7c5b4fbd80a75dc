display_name: Agent Transcript Receiver
type: agent_transcript

status:
  class: receiver
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:
    paths: [testdata/none]

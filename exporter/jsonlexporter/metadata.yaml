display_name: JSONL Exporter
type: jsonl

status:
  class: exporter
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:
    directory: testdata/unused

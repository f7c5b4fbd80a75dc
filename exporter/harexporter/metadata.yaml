display_name: HAR Exporter
type: har

status:
  class: exporter
  stability:
    alpha: [traces]
  disable_codecov_badge: true

tests:
  config:
    directory: testdata/unused

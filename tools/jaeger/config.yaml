# Jaeger in memory, on loopback only, and not tracing itself.
extensions:
  jaeger_storage:
    backends:
      traces:
        memory:
          max_traces: 10000
  jaeger_query:
    storage:
      traces: traces
    enable_tracing: false
    ui:
      assets_path: ${env:JAEGER_UI_DIR:-}
    http:
      endpoint: ${env:JAEGER_QUERY:-127.0.0.1:16686}
    grpc:
      endpoint: 127.0.0.1:0

receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:JAEGER_OTLP:-127.0.0.1:4318}

exporters:
  jaeger_storage_exporter:
    trace_storage: traces

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    metrics:
      level: none

# An agent with the collector as a native sidecar, which needs Kubernetes 1.29 or later.
# Build the image from the Dockerfile, and set the two images and MCPOTEL_BACKEND. See docs/guides/sidecar.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: agent-mcp
data:
  # Hosts strip the environment, so the folder is a flag.
  mcp.json: |
    {"mcpServers": {"recipes": {
      "command": "/opt/mcpotel/mcpotel",
      "args": ["proxy", "--out", "/var/lib/mcpotel/sessions/", "--label", "recipes", "--", "your-server"]
    }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
    spec:
      # The agent's time to stop, and then the collector's 10 s.
      terminationGracePeriodSeconds: 45
      securityContext:
        # Recordings are private to their user, so all containers have the same one.
        runAsUser: 10001
        runAsGroup: 10001
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: install-shim
          image: mcpotel:devel
          command: [cp, /usr/local/bin/mcpotel, /opt/mcpotel/mcpotel]
          volumeMounts:
            - {name: shim, mountPath: /opt/mcpotel}
          securityContext: &locked
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
        - name: collector
          image: mcpotel:devel
          # This makes it a sidecar: it starts before the agent, and is stopped after it.
          restartPolicy: Always
          command: [/usr/local/bin/otelcol-mcp, --config, /etc/mcpotel/sidecar.yaml]
          env:
            - {name: MCPOTEL_HOME, value: /var/lib/mcpotel}
            - {name: MCPOTEL_BACKEND, value: "http://otel-collector:4318"}
          startupProbe:
            httpGet: {path: /, port: 13133}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /, port: 13133}
          resources:
            requests: {cpu: 50m, memory: 96Mi}
          volumeMounts:
            - {name: recordings, mountPath: /var/lib/mcpotel}
          securityContext: *locked
      containers:
        - name: agent
          image: your-agent
          volumeMounts:
            - {name: shim, mountPath: /opt/mcpotel, readOnly: true}
            - {name: recordings, mountPath: /var/lib/mcpotel}
            - {name: mcp-config, mountPath: /etc/agent, readOnly: true}
          securityContext: *locked
      volumes:
        - {name: shim, emptyDir: {}}
        - {name: recordings, emptyDir: {}}
        - {name: mcp-config, configMap: {name: agent-mcp}}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: embargo
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: embargo}
  template:
    metadata:
      labels: {app.kubernetes.io/name: embargo}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        prometheus.io/path: /q/metrics
    spec:
      # A Service named rabbitmq would otherwise inject RABBITMQ_PORT=tcp://...
      enableServiceLinks: false
      automountServiceAccountToken: false
      # 5 s of preStop, up to 10 for requests under way, and up to 20 for the batches in hand.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: embargo}
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: embargo}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: embargo
          image: embargo:0.2.0
          envFrom:
            - configMapRef: {name: embargo}
            # Holds QUARKUS_DATASOURCE_PASSWORD, RABBITMQ_PASSWORD, EMBARGO_TOKENS_ADMIN_SECRET and
            # EMBARGO_GATEWAY_SECRET.
            - secretRef: {name: embargo}
          ports:
            - {name: http, containerPort: 8080}
          # A start waits up to five minutes for PostgreSQL.
          startupProbe:
            httpGet: {path: /q/health/started, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          # Fails only when a loop is stuck, never because the broker or the database is away.
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          # The Service goes on sending requests for a moment after the pod is told to stop.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          # See "Sizing" in docs/operations.md. Throttling by a CPU limit would show as lateness.
          resources:
            requests: {cpu: 500m, memory: 640Mi}
            limits: {memory: 640Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}

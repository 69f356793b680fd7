# Takes its settings from a Secret named embargo: QUARKUS_DATASOURCE_JDBC_URL, _USERNAME and
# _PASSWORD; RABBITMQ_HOST, _PORT, _USERNAME and _PASSWORD; and any EMBARGO_ setting.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embargo
  labels:
    app.kubernetes.io/name: embargo
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: embargo
  template:
    metadata:
      labels:
        app.kubernetes.io/name: embargo
    spec:
      # A Service named rabbitmq would otherwise inject RABBITMQ_PORT=tcp://...
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: embargo
          image: embargo:0.1.0
          envFrom:
            - secretRef:
                name: embargo
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /q/health/started, port: http}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          # Fails only when a loop is stuck, never because the broker or the database is away.
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 640Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}

# The gateway has pods of its own, so that neither PostgreSQL nor a rollout of the service
# interrupts the traffic that only passes through. Applications dial embargo-amqp.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embargo-gateway
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: embargo-gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: embargo-gateway}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        prometheus.io/path: /q/metrics
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      # 5 s of preStop, and up to 5 for clients to go.
      terminationGracePeriodSeconds: 20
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
            matchLabels: {app.kubernetes.io/name: embargo-gateway}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: embargo
          image: embargo:0.2.0
          # The service's settings, for the broker's address, the virtual hosts and the sources.
          # Of its secrets the gateway needs only one.
          envFrom:
            - configMapRef: {name: embargo}
          env:
            - {name: EMBARGO_GATEWAY_ALONE, value: "true"}
            - {name: EMBARGO_GATEWAY_PORT, value: "5672"}
            - name: EMBARGO_GATEWAY_SECRET
              valueFrom:
                secretKeyRef: {name: embargo, key: EMBARGO_GATEWAY_SECRET}
          ports:
            - {name: amqp, containerPort: 5672}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /q/health/started, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          # Otherwise the clients that are told to go could come back to this pod.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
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
---
# Not named embargo-gateway, for which Kubernetes would set EMBARGO_GATEWAY_PORT in other pods.
apiVersion: v1
kind: Service
metadata:
  name: embargo-amqp
spec:
  selector: {app.kubernetes.io/name: embargo-gateway}
  ports:
    - {name: amqp, port: 5672, targetPort: amqp}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: embargo-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: embargo-gateway}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: embargo-gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: embargo-gateway}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {embargo-client: "true"}
      ports:
        - port: amqp
        - port: http
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}

apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: embargo
spec:
  maxUnavailable: 1
  # While PostgreSQL is away no pod is ready, which must not keep a node from draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: embargo}

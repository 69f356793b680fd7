# Narrow this with "to" once you know the servers' addresses. An OIDC issuer, a trace collector and
# each outbox's database need their ports here too.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: embargo-to-servers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: embargo}
  policyTypes: [Egress]
  egress:
    - ports:
        - port: 5432
        - port: 5671
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: embargo-gateway-to-broker
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: embargo-gateway}
  policyTypes: [Egress]
  egress:
    - ports:
        - port: 5671

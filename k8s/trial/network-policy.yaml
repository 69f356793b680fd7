apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: embargo-to-servers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: embargo}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {}
      ports:
        - port: 5432
        - port: 5672
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: postgres}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: embargo}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rabbitmq
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: rabbitmq}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {embargo-client: "true"}
      ports:
        - port: amqp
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
    - to:
        - podSelector: {}
      ports:
        - port: 5672

# In: from this namespace and from those labelled embargo-client=true. Out: only DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: embargo
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: embargo}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {embargo-client: "true"}
      ports:
        - port: http
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}

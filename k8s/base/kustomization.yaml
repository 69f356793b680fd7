# Embargo and its gateway. An overlay adds the namespace, where the servers are, and the way out to them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/part-of: embargo}
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - network-policy.yaml
  - gateway.yaml
configMapGenerator:
  - name: embargo
    envs: [settings.env]

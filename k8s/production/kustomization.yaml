# Embargo on servers that you already run. Edit the image here, and settings.env.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: embargo
resources:
  - namespace.yaml
  - ../base
  - network-policy.yaml
images:
  - name: embargo
    newName: registry.example.com/embargo
    newTag: 0.2.0
configMapGenerator:
  - name: embargo
    behavior: merge
    envs: [settings.env]
patches:
  - path: trust.yaml
    target: {kind: Deployment}
  - path: gateway-tls.yaml

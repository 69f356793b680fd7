# Two cells, each in a namespace and on a database of its own. See docs/cells.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cell01
  - cell02

# What all cells share: the production overlay, one outbound exchange, and no gateway.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../production
configMapGenerator:
  - name: embargo
    behavior: merge
    literals:
      - EMBARGO_SOURCES_INTAKE_TARGET_EXCHANGE=embargo.outbound
patches:
  - target: {name: embargo-(gateway.*|amqp)}
    patch: |
      $patch: delete
      kind: Any
      metadata: {name: any}

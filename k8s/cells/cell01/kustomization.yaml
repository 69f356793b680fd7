apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: embargo-cell01
resources:
  - ../common
configMapGenerator:
  - name: embargo
    behavior: merge
    literals:
      - EMBARGO_CELL=1
      - EMBARGO_PREFIX=embargo.cell01
      - QUARKUS_DATASOURCE_JDBC_URL=jdbc:postgresql://postgres-cell01.example.com:5432/embargo?sslmode=verify-full&sslrootcert=/etc/embargo/trust/ca.crt

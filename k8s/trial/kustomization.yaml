# Embargo with a PostgreSQL and a RabbitMQ of its own: one of each, without TLS or backups.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: embargo-trial
resources:
  - namespace.yaml
  - ../base
  - postgres.yaml
  - rabbitmq.yaml
  - network-policy.yaml
configMapGenerator:
  - name: embargo
    behavior: merge
    envs: [settings.env]

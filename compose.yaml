# Embargo for a try-out. The token and the passwords are no secret, so every port is on loopback only.
#   curl localhost:8080/api/v1/stats -H 'Authorization: Bearer token-for-a-try-out'
# To use a token of your own, set TOKEN before docker compose up.
name: embargo

services:
  embargo:
    build: &image
      context: .
      dockerfile: src/main/docker/Dockerfile
    environment:
      EMBARGO_TOKENS_TRIAL_SECRET: ${TOKEN:-token-for-a-try-out}
      EMBARGO_TOKENS_TRIAL_ROLE: operator
      EMBARGO_GATEWAY_SECRET: &gateway-secret ${GATEWAY_SECRET:-gateway-secret-for-a-try-out}
      EMBARGO_DEMO_QUEUE: "true"
      QUARKUS_DATASOURCE_JDBC_URL: jdbc:postgresql://postgres:5432/embargo
      QUARKUS_DATASOURCE_USERNAME: embargo
      QUARKUS_DATASOURCE_PASSWORD: embargo
      RABBITMQ_HOST: rabbitmq
      RABBITMQ_PORT: "5672"
      RABBITMQ_USERNAME: embargo
      RABBITMQ_PASSWORD: embargo
    ports:
      - 127.0.0.1:8080:8080
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
      rabbitmq:
        condition: service_started

  # Applications dial port 5673 instead of the broker's 5672, with the same login.
  gateway:
    build: *image
    environment:
      EMBARGO_GATEWAY_ALONE: "true"
      EMBARGO_GATEWAY_PORT: "5673"
      EMBARGO_GATEWAY_SECRET: *gateway-secret
      RABBITMQ_HOST: rabbitmq
    ports:
      - 127.0.0.1:5673:5673
    restart: unless-stopped
    depends_on:
      - rabbitmq

  postgres:
    image: postgres:18
    environment:
      POSTGRES_DB: embargo
      POSTGRES_USER: embargo
      POSTGRES_PASSWORD: embargo
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the server that runs during the first set-up answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=embargo]
      interval: 2s
      retries: 60

  rabbitmq:
    image: rabbitmq:4.2-management
    # The broker files its data under its host name.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: embargo
      RABBITMQ_DEFAULT_PASS: embargo
    ports:
      - 127.0.0.1:5672:5672
      - 127.0.0.1:15672:15672
    volumes:
      - rabbitmq:/var/lib/rabbitmq

volumes:
  postgres:
  rabbitmq:

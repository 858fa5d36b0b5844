# The production stack. docs/how-to/production.md explains it.
name: laymaker

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-app: &app
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  env_file: [.env]
  environment:
    LAYMAKER_URL: ${LAYMAKER_URL:?set it in .env}
    LAYMAKER_SECRET_KEY: ${LAYMAKER_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgres://laymaker:${POSTGRES_PASSWORD:?set it in .env}@postgres/laymaker?connect_timeout=5
    CELERY_BROKER_URL: redis://redis:6379/0
  volumes: ["home:/data"]
  tmpfs: ["/tmp:mode=1777"]
  networks: [outer, inner]
  stop_grace_period: 1m

x-jobs: &jobs
  <<: *app
  # The web process has then migrated the database.
  depends_on:
    web: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *app
    command: [web]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
      interval: 15s
      timeout: 10s
      start_period: 5m

  compute:
    <<: *jobs
    command: [compute]

  platform:
    <<: *jobs
    command: [platform]

  chat:
    <<: *jobs
    command: [chat]

  requests:
    <<: *jobs
    command: [requests]

  scheduler:
    <<: *jobs
    command: [scheduler]

  postgres:
    <<: *service
    image: postgres:15-bookworm
    # By default a failed statement is logged with its values, which can be clinical text.
    command: [postgres, -c, log_min_messages=log, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: laymaker
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256mb
    networks: [inner]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, laymaker]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7.0-bookworm
    # Jobs are rows in the database, so a lost message loses nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    networks: [inner]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    <<: *service
    image: caddy:2
    environment:
      LAYMAKER_URL: ${LAYMAKER_URL:?set it in .env}
      LAYMAKER_TLS: ${LAYMAKER_TLS:?set it in .env}
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "./certs:/certs:ro", "certificates:/data"]
    networks: [outer]

networks:
  outer:
  inner:
    internal: true

volumes:
  home:
  database:
  certificates:

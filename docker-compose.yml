# Put RUMMY_SECRET, RUMMY_API_KEY and REDIS_PASSWORD in a .env file beside this one. See docs/run.md.
name: rummy

x-rummy: &rummy
  build: .
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  volumes:
    - sqlite:/data
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis:
      condition: service_healthy
  environment:
    RUMMY_REDIS_URL: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 32}@redis:6379
    RUMMY_SECRET: ${RUMMY_SECRET:?make one with openssl rand -hex 32}
    RUMMY_API_KEY: ${RUMMY_API_KEY:?make one with openssl rand -hex 32}
    RUMMY_ARCHIVE_URL: ${RUMMY_ARCHIVE_URL:-sqlite:////data/archive.sqlite3}
    # Passed on when they are set.
    RUMMY_RETIRED_SECRETS:
    RUMMY_LOST_SECRETS:
    RUMMY_ARCHIVE_AFTER:
    RUMMY_WORKERS:
    RUMMY_SANDBOX:
    RUMMY_RATE_LIMIT:
    RUMMY_MAX_STREAMS:
    RUMMY_WRITE_TIMEOUT:
    RUMMY_CACHED_GAMES:
    RUMMY_CORS_ORIGINS:
    RUMMY_WEBHOOK_ALLOWED_NETWORKS:
    RUMMY_LOG_LEVEL:

services:
  api:
    <<: *rummy
    command: [rummy, api]
    ports:
      # Docker takes only an IP address here, while RUMMY_HOST may be a name.
      - ${RUMMY_PUBLISHED_IP:-127.0.0.1}:${RUMMY_PORT:-8000}:8000

  worker:
    <<: *rummy
    command: [rummy-worker]
    # The image's check asks for HTTP. The API's /readyz says whether a worker answers.
    healthcheck:
      disable: true

  redis:
    image: redis:8
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?make one with openssl rand -hex 32}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one with openssl rand -hex 32}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 5m
    volumes:
      - games:/data

  # An archive in place of SQLite. No service depends on it, since games go on while it is away.
  postgres:
    profiles: [archive]
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rummy
      # Not required here, since compose would then ask for it without the profile too. The image insists on one.
      POSTGRES_PASSWORD:
    healthcheck:
      test: [CMD, pg_isready, --username, rummy]
      interval: 5s
    volumes:
      - archive:/var/lib/postgresql/data

volumes:
  games:
  sqlite:
  archive:

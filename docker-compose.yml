# The production set-up; docs/deployment.md describes it. It starts only once
# .env holds the four secrets, which deploy/new-env.sh makes.
name: galateo

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  restart: on-failure:10
  volumes:
    - ./deploy:/deploy:ro

x-galateo: &galateo
  image: galateo:local
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - keys:/data
  depends_on:
    temporal-namespace: { condition: service_completed_successfully }

x-galateo-environment: &galateo-environment
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: galateo
  GALATEO_DATABASE_URL: postgres://galateo@postgres:5432/galateo?sslmode=disable
  PGPASSWORD: ${GALATEO_DB_PASSWORD:?run deploy/new-env.sh}
  GALATEO_TEMPORAL_UI: http://127.0.0.1:8233
  GALATEO_PROXY_USER: ${GALATEO_PROXY_USER:-}
  GALATEO_PROXY_PASSWORD: ${GALATEO_PROXY_PASSWORD:-}

services:
  postgres:
    image: postgres:16.10-alpine
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/new-env.sh}
      TEMPORAL_DB_PASSWORD: ${TEMPORAL_DB_PASSWORD:?run deploy/new-env.sh}
      GALATEO_DB_PASSWORD: ${GALATEO_DB_PASSWORD:?run deploy/new-env.sh}
    ports: ["127.0.0.1:5432:5432"]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, which is closed while the first start runs databases.sql.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 3s
      retries: 40

  temporal-schema:
    <<: *temporal-tools
    entrypoint: [sh, /deploy/temporal-schema.sh]
    environment:
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_PASSWORD: ${TEMPORAL_DB_PASSWORD:?run deploy/new-env.sh}
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DB_PASSWORD:?run deploy/new-env.sh}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /deploy/temporal-settings.yaml
      LOG_LEVEL: warn
    ports: ["127.0.0.1:7233:7233"]
    volumes:
      - ./deploy:/deploy:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 3s
      retries: 60
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-tools
    entrypoint: [sh, /deploy/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: galateo
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: galateo
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
      interval: 10s
    depends_on:
      temporal: { condition: service_healthy }

  # Workers publish no port, so that there can be any number: --scale worker=3.
  worker: &worker
    <<: *galateo
    restart: unless-stopped
    stop_grace_period: 30s
    # The API's settings, and the variables that the profile names by {env:NAME}.
    env_file: &bot-env [{ path: bot.env, required: false }]
    environment:
      <<: *galateo-environment
      GALATEO_LISTEN: 0.0.0.0:8080
      GALATEO_CONSOLE: 0.0.0.0:8081
      GALATEO_CONSOLE_TOKEN: ${GALATEO_CONSOLE_TOKEN:?run deploy/new-env.sh}
      GALATEO_LOG_FORMAT: json
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8081/readyz"]
      interval: 10s
      start_period: 30s

  # One more worker, whose public pages and console have fixed ports. It alone
  # builds the image: parallel builds of one tag can fail with "already exists".
  web:
    <<: *worker
    build: .
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081", "127.0.0.1:8082:8082"]

  # A worker with Chromium, which alone takes the pages that are rendered.
  renderer:
    <<: *worker
    image: galateo-renderer:local
    build: { context: ., target: renderer }
    init: true
    tmpfs: [/tmp]
    mem_limit: 4g
    # Chromium's sandbox needs user namespaces, which Docker's own filter forbids.
    security_opt: ["no-new-privileges:true", "seccomp=unconfined"]

  # docker compose run --rm starter status
  starter:
    <<: *galateo
    profiles: [tools]
    entrypoint: [starter]
    environment: *galateo-environment
    env_file: *bot-env
    # An opt-out must not wait for Temporal.
    depends_on:
      postgres: { condition: service_healthy }

volumes:
  postgres:
  keys:

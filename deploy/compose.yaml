# Copy env.example to .env beside this file and fill it in, then:
#   docker compose up -d                                       on CPUs
#   docker compose --profile gpu up -d --scale classifier=0    to classify and train on a GPU
name: fatwa-router

x-desk: &desk
  build: { context: .., dockerfile: deploy/Dockerfile, target: web }
  env_file: .env
  environment:
    FATWA_DATABASE_URL: postgresql://fatwa:${POSTGRES_PASSWORD:?set it in .env}@postgres/fatwa
    FATWA_BROKER_URL: redis://redis:6379/0
  volumes: [data:/data]
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

x-worker: &worker
  <<: *desk
  build: { context: .., dockerfile: deploy/Dockerfile, target: worker }

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: fatwa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    shm_size: 256m
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fatwa]
      interval: 5s
      retries: 24

  redis:
    image: redis:7
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes: [redis:/data]
    restart: unless-stopped

  migrate:
    <<: *desk
    command: [db, upgrade]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *desk
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    # For the host's TLS proxy alone.
    ports: ["127.0.0.1:8000:8000"]

  scheduler:
    <<: *desk
    command: [scheduler]
    healthcheck: { disable: true }

  # Routing has processes of its own, so that no crawl or training run delays it.
  router:
    <<: *desk
    command: [worker, --queues, "routing,delivery,crawling", --concurrency, "3"]
    healthcheck: { disable: true }

  classifier:
    <<: *worker
    command: [worker, --queues, "classification,training", --concurrency, "2"]

  evidence:
    <<: *worker
    command: [worker, --queues, evidence, --concurrency, "2"]

  gpu-classifier:
    <<: *worker
    profiles: [gpu]
    command: [worker, --queues, "classification,training", --concurrency, "1"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

volumes:
  data:
  postgres:
  redis:

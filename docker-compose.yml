# The cluster on one machine. docs/cluster.md shows how to make the .env file that holds its passwords.
name: vasculum

x-service: &service
  restart: unless-stopped
  stop_grace_period: 70s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz', timeout=10)"]
    interval: 15s
    start_period: 2m

x-token: &token
  VASCULUM_CLUSTER_TOKEN: ${VASCULUM_CLUSTER_TOKEN:?set it in .env}

x-checkpoints: &checkpoints
  VASCULUM_ENCODER: ${VASCULUM_ENCODER:-}
  VASCULUM_DONUT_CHECKPOINT: ${VASCULUM_DONUT_CHECKPOINT:-}

x-model-service: &model-service
  <<: *service
  environment:
    <<: [*token, *checkpoints]
    VASCULUM_TRITON_URL: triton:8001
  volumes: ["models:/data"]
  depends_on:
    models: { condition: service_completed_successfully }

x-triton: &triton
  build: { context: ., dockerfile: deploy/triton.Dockerfile }
  image: vasculum-triton:0.2.0
  restart: unless-stopped
  shm_size: 1gb
  volumes: ["models:/data:ro"]
  networks:
    default: { aliases: [triton] }
  depends_on:
    models: { condition: service_completed_successfully }

services:
  gateway:
    <<: *service
    build: { context: ., dockerfile: deploy/Dockerfile, args: { EXTRAS: gateway } }
    image: vasculum-gateway:0.2.0
    command: [serve, gateway, --host=0.0.0.0, --port=8000]
    ports: ["${PUBLISH_ON:-127.0.0.1:8000}:8000"]
    environment:
      <<: *token
      VASCULUM_ADMIN_KEY: ${VASCULUM_ADMIN_KEY:?set it in .env}
      VASCULUM_DATABASE_URL: postgresql://vasculum:${POSTGRES_PASSWORD:?set it in .env}@postgres/vasculum
      VASCULUM_IMAGE_STORE_URL: s3://images
      VASCULUM_READER_URL: http://label-reader:8000
      VASCULUM_EMBEDDER_URL: http://embedder:8000
      VASCULUM_SEARCH_URL: http://search:8000
      AWS_ENDPOINT: http://s3:9000
      AWS_ALLOW_HTTP: "true"
      AWS_REGION: us-east-1
      AWS_ACCESS_KEY_ID: vasculum
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?set it in .env}
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_started }

  label-reader:
    <<: *model-service
    build: { context: ., dockerfile: deploy/Dockerfile, args: { EXTRAS: reader } }
    image: vasculum-label-reader:0.2.0
    command: [serve, label-reader, --host=0.0.0.0, --port=8000]

  embedder:
    <<: *model-service
    build: { context: ., dockerfile: deploy/Dockerfile, args: { EXTRAS: embedder } }
    image: vasculum-embedder:0.2.0
    command: [serve, embedder, --host=0.0.0.0, --port=8000]

  search:
    <<: *service
    build: { context: ., dockerfile: deploy/Dockerfile, args: { EXTRAS: search } }
    image: vasculum-search:0.2.0
    command: [serve, search, --host=0.0.0.0, --port=8000]
    environment:
      <<: *token
      VASCULUM_QDRANT_URL: http://qdrant:6333
      VASCULUM_QDRANT_API_KEY: ${QDRANT_API_KEY:?set it in .env}
    depends_on: [qdrant]

  models:
    build: { context: ., dockerfile: deploy/Dockerfile, args: { EXTRAS: "reader,embedder" } }
    image: vasculum-models:0.2.0
    command: [models, export, /data/triton, "--target=${TRITON_TARGET:-onnxruntime}"]
    environment: *checkpoints
    volumes: ["models:/data"]

  triton-cpu:
    <<: *triton
    scale: ${TRITON_ON_CPU:-1}

  triton-gpu:
    <<: *triton
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  qdrant:
    image: qdrant/qdrant:v1.21.0-unprivileged
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?set it in .env}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["vectors:/qdrant/storage"]

  postgres:
    image: postgres:17.6-bookworm
    restart: unless-stopped
    user: postgres
    environment:
      POSTGRES_USER: vasculum
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["catalogue:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=vasculum]
      interval: 5s

  s3:
    image: quay.io/minio/minio:RELEASE.2025-01-20T14-49-07Z
    restart: unless-stopped
    user: "10001"
    command: [server, /data, --certs-dir=/tmp/certs]
    environment:
      MINIO_ROOT_USER: vasculum
      MINIO_ROOT_PASSWORD: ${S3_PASSWORD:?set it in .env}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["images:/data"]
    depends_on:
      bucket: { condition: service_completed_successfully }

  # Mounted first by this image, the volume belongs to its user. MinIO takes a folder in it as a bucket.
  bucket:
    image: vasculum-search:0.2.0
    build: { context: ., dockerfile: deploy/Dockerfile, args: { EXTRAS: search } }
    entrypoint: [mkdir, -p, /data/images]
    volumes: ["images:/data"]

volumes:
  catalogue:
  images:
  models:
  vectors:

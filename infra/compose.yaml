# MLflow and S3 on one host, reachable from that host alone. docs/servers.md has the steps.
name: weftscan

x-locked: &locked
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-mlflow: &mlflow
  <<: *locked
  image: ${MLFLOW_IMAGE:?name the mlflow image that make images built}
  volumes:
    - ./mlflow-auth.ini:/etc/weftscan/mlflow-auth.ini:ro
    - ./prepare.py:/etc/weftscan/prepare.py:ro

services:
  postgres:
    <<: *locked
    image: postgres:18.1-bookworm
    user: postgres
    environment: {POSTGRES_USER: mlflow}
    env_file: [secrets/postgres.env]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mlflow]
      interval: 3s
      retries: 20

  s3:
    <<: *locked
    image: chrislusf/seaweedfs:4.18
    user: "1000:1000"
    entrypoint: [weed, server]
    command: >-
      -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false
      -master.volumeSizeLimitMB=1024 -volume.max=200
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0 -s3.config=/etc/s3/s3.json
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data", "./secrets/s3.json:/etc/s3/s3.json:ro"]

  mlflow:
    <<: *mlflow
    env_file: [mlflow.env, secrets/mlflow.env]
    ports: ["127.0.0.1:5000:5000"]
    depends_on:
      postgres: {condition: service_healthy}

  prepare:
    <<: *mlflow
    restart: on-failure:10  # it fails until the servers are up
    command: [python, /etc/weftscan/prepare.py]
    environment: {AWS_ENDPOINT_URL: "http://s3:8333", MLFLOW_TRACKING_URI: "http://mlflow:5000"}
    env_file: [secrets/setup.env]
    depends_on: [s3, mlflow]

volumes:
  postgres:
  s3:

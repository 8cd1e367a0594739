#!/bin/sh
# Writes .env with random secrets for docker-compose.yml. It never overwrites one.
set -euC
cd "$(dirname "$0")/.."
umask 077
for name in POSTGRES_PASSWORD TEMPORAL_DB_PASSWORD GALATEO_DB_PASSWORD GALATEO_CONSOLE_TOKEN; do
  echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done >.env

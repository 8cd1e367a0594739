#!/bin/sh
# Creates the namespace once Temporal answers. Workers add its search attributes.
set -eu
for _ in $(seq 60); do
  # Listing works only once every service knows of the namespace.
  temporal workflow list --limit 1 >/dev/null 2>&1 && exit 0
  temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 7d || true
  sleep 2
done
echo "the namespace $TEMPORAL_NAMESPACE could not be set up" >&2
exit 1

#!/bin/sh
# Creates or upgrades Temporal's two schemas. It runs at every start.
set -eu
schemas=${TEMPORAL_SCHEMAS:-/etc/temporal/schema/postgresql/v12}
export SQL_PLUGIN=postgres12 SQL_USER=temporal

migrate() {
  export SQL_DATABASE="$1"
  temporal-sql-tool setup-schema --version 0.0
  temporal-sql-tool update-schema --schema-dir "$schemas/$2/versioned"
}
migrate temporal temporal
migrate temporal_visibility visibility

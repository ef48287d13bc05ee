#!/usr/bin/env bash
# Runs a command with TEST_DATABASE_URL set to a throwaway PostgreSQL on loopback.
set -euo pipefail

initdb=$(ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null | sort -V | tail -n 1 || true)
bin=$(dirname "${initdb:-$(command -v initdb)}")
data=$(mktemp -d)
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

as_owner() {  # PostgreSQL refuses to run as root
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}
[ "$(id -u)" != 0 ] || chown postgres "$data"
trap 'as_owner "$bin/pg_ctl" -D "$data" -m immediate stop >/dev/null; rm -rf "$data"' EXIT

as_owner "$bin/initdb" -D "$data" -U hub -A trust -E UTF8 --locale=C.UTF-8 --no-sync >/dev/null
as_owner "$bin/pg_ctl" -D "$data" -l "$data/log" -w start \
  -o "-h 127.0.0.1 -p $port -k $data -c fsync=off -c max_connections=200" >/dev/null

TEST_DATABASE_URL="postgres://hub@127.0.0.1:$port/postgres" "$@"

# shellcheck shell=bash disable=SC2154 # dir, password and postgres_bin come from scripts/services
# A private PostgreSQL in $dir/postgres.

# PostgreSQL refuses to run as root.
as_postgres=(env)
if is_root; then
  as_postgres=(setpriv --reuid "$(id -u nobody)" --regid "$(id -g nobody)" --clear-groups)
fi

postgres_pid() {
  local data
  data=$(cd "$dir/postgres/data" 2>/dev/null && pwd -P) && live_pid "$data/postmaster.pid" "$data"
}

postgres_is_ready() { "$postgres_bin/pg_isready" -q -h 127.0.0.1 -p "$(<"$dir/postgres.port")" -U embargo; }

postgres_start() {
  postgres_pid >/dev/null && return 0
  local home port
  [[ -d $dir/postgres ]] || postgres_make_home
  home=$(cd "$dir/postgres" && pwd -P)
  [[ -d $home/data ]] || postgres_create "$home"
  port=$(claim_port postgres 5432)
  cat >"$home/data/services.conf" <<CONF
listen_addresses = '127.0.0.1'
port = $port
unix_socket_directories = ''
max_connections = 200
$(tr ';' '\n' <<<"${SERVICES_POSTGRES_CONF:-}")
CONF
  chmod 644 "$home/data/services.conf"
  # No server runs, but the id in a stale lock file may belong to some other process by now.
  rm -f "$home/data/postmaster.pid"
  spawn "$dir/postgres.log" "${as_postgres[@]}" "$postgres_bin/postgres" -D "$home/data"
  await_server PostgreSQL $! "$dir/postgres.log" postgres_is_ready
}

# Where the server's user cannot reach the folder (a clone under /root), it is a link to one it can.
postgres_make_home() {
  if "${as_postgres[@]}" test -x "$dir"; then
    mkdir -m 700 "$dir/postgres"
  else
    ln -sfn "$(mktemp -d /var/tmp/embargo-postgres.XXXXXX)" "$dir/postgres"
  fi
  if is_root; then chown nobody "$dir/postgres/"; fi
}

# Built aside and then renamed, so that an interrupted first start leaves nothing half made.
postgres_create() {
  rm -rf "$1/new"
  {
    "${as_postgres[@]}" tee "$1/password" <<<"$password" >/dev/null &&
      "${as_postgres[@]}" "$postgres_bin/initdb" -D "$1/new" --username embargo --pwfile "$1/password" \
        --auth scram-sha-256 --encoding UTF8 --locale C --no-sync &&
      "${as_postgres[@]}" "$postgres_bin/postgres" --single -D "$1/new" postgres <<<'CREATE DATABASE embargo'
  } >>"$dir/postgres.log" 2>&1 || die "could not create the database: $(tail -n 5 "$dir/postgres.log")"
  echo "include 'services.conf'" >>"$1/new/postgresql.conf"
  mv "$1/new" "$1/data"
}

postgres_stop() {
  local pid
  pid=$(postgres_pid) || return 0
  end_process INT "$pid"
}

postgres_kill() {
  local pid processes
  pid=$(postgres_pid) || return 0
  # Stopped first, so that it starts no child between the listing and the kill.
  kill -STOP "$pid"
  processes="$pid $(pgrep -P "$pid")"
  # shellcheck disable=SC2086 # one id per word
  kill -KILL $processes 2>/dev/null || true
  for pid in $processes; do await 30 is_gone "$pid"; done
}

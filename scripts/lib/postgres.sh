# shellcheck shell=bash disable=SC2154 # dir, password and postgres_bin come from scripts/services
# Private PostgreSQL servers, each in $dir/SERVER. The functions take that name.

# PostgreSQL refuses to run as root.
as_postgres=(env)
if is_root; then
  as_postgres=(setpriv --reuid "$(id -u nobody)" --regid "$(id -g nobody)" --clear-groups)
fi

postgres_pid() {
  local data
  data=$(cd "$dir/$1/data" 2>/dev/null && pwd -P) && live_pid "$data/postmaster.pid" "$data"
}

# postgres_is_ready PID PORT
postgres_is_ready() {
  listens_on "$1" "$2" "${as_postgres[@]}" && "$postgres_bin/pg_isready" -q -h 127.0.0.1 -p "$2" -U embargo
}

postgres_start() {
  postgres_pid "$1" >/dev/null && return 0
  local home port
  home=$(postgres_home "$1")
  [[ -d $home/data ]] || postgres_create "$home"
  port=$(claim_port "$1" 5432)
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
  spawn "$dir/$1.log" "${as_postgres[@]}" "$postgres_bin/postgres" -D "$home/data"
  await_server PostgreSQL $! "$dir/$1.log" postgres_is_ready $! "$port"
}

# postgres_follow SERVER PRIMARY: replaces the server's data with a copy, and starts it as a standby.
postgres_follow() {
  local home
  postgres_kill "$1"
  home=$(postgres_home "$1")
  rm -rf "$home/data"
  PGPASSWORD=$password "${as_postgres[@]}" "$postgres_bin/pg_basebackup" -D "$home/data" -h 127.0.0.1 \
    -p "$(<"$dir/$2.port")" -U embargo --write-recovery-conf --checkpoint fast --no-sync
  postgres_start "$1"
}

postgres_home() {
  [[ -d $dir/$1 ]] || postgres_make_home "$1"
  (cd "$dir/$1" && pwd -P)
}

# Where the server's user cannot reach the folder (a clone under /root), it is a link to one it can.
postgres_make_home() {
  if "${as_postgres[@]}" test -x "$dir"; then
    mkdir -m 700 "$dir/$1"
  else
    ln -sfn "$(mktemp -d /var/tmp/embargo-postgres.XXXXXX)" "$dir/$1"
  fi
  if is_root; then chown nobody "$dir/$1/"; fi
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
  pid=$(postgres_pid "$1") || return 0
  end_process INT "$pid"
}

postgres_kill() {
  local pid processes
  pid=$(postgres_pid "$1") || return 0
  # Stopped first, so that it starts no child between the listing and the kill.
  kill -STOP "$pid"
  processes="$pid $(pgrep -P "$pid")"
  # shellcheck disable=SC2086 # one id per word
  kill -KILL $processes 2>/dev/null || true
  for pid in $processes; do await 30 is_gone "$pid"; done
}

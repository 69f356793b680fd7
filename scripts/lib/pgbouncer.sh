# shellcheck shell=bash disable=SC2154 # dir, password and as_postgres come from scripts/services
# PgBouncer in transaction mode, in front of the private PostgreSQL.

pgbouncer_pid() { live_pid "$dir/pgbouncer.pid" pgbouncer.ini; }

pgbouncer_start() {
  pgbouncer_pid >/dev/null && return 0
  local program=pgbouncer libraries='' home port
  if ! has pgbouncer; then
    has apt-get || die "install PgBouncer, then run this again"
    program=$(cached debian-pgbouncer install_from_debian pgbouncer)/usr/sbin/pgbouncer
    libraries=$(echo "${program%/sbin/*}"/lib/*-linux-gnu*)
  fi
  # Like PostgreSQL, it refuses to run as root.
  home=$(postgres_home pgbouncer)
  port=$(claim_port pgbouncer)
  "${as_postgres[@]}" tee "$home/users" <<<"\"embargo\" \"$password\"" >/dev/null
  "${as_postgres[@]}" tee "$home/pgbouncer.ini" >/dev/null <<CONF
[databases]
* = host=127.0.0.1 port=$(<"$dir/postgres.port")
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $port
unix_socket_dir =
auth_type = scram-sha-256
auth_file = $home/users
pool_mode = transaction
ignore_startup_parameters = extra_float_digits
CONF
  spawn "$dir/pgbouncer.log" "${as_postgres[@]}" env "LD_LIBRARY_PATH=$libraries" "$program" "$home/pgbouncer.ini"
  echo $! >"$dir/pgbouncer.pid"
  await_server PgBouncer $! "$dir/pgbouncer.log" listens_on $! "$port" "${as_postgres[@]}"
}

pgbouncer_end() {
  local pid
  pid=$(pgbouncer_pid) || return 0
  end_process KILL "$pid"
}

# shellcheck shell=bash disable=SC2154 # dir and password come from scripts/services
# Private RabbitMQ nodes, each in $dir/NODE. The nodes of one folder share a cookie and a port
# mapper (epmd), so they can form a cluster and cannot meet any other node on the machine.

# Without the busy waiting of its schedulers, an idle node uses no CPU.
erlang_flags='+sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false'
erlang_flags+=' -kernel inet_dist_use_interface {127,0,0,1}'

# with_node NODE COMMAND...: runs a RabbitMQ program on that node's files and none of the machine's.
with_node() {
  local home=$dir/$1
  HOME=$dir/erlang XDG_CONFIG_HOME=$dir/erlang LC_ALL=C.UTF-8 \
    ERL_EPMD_PORT=$(<"$dir/epmd.port") ERL_CRASH_DUMP_SECONDS=0 \
    RABBITMQ_NODENAME=$1@localhost RABBITMQ_DIST_PORT=$(<"$home-distribution.port") \
    RABBITMQ_CONF_ENV_FILE=$home/none.conf RABBITMQ_CONFIG_FILE=$home/rabbitmq.conf \
    RABBITMQ_ADVANCED_CONFIG_FILE=$home/advanced.config RABBITMQ_ENABLED_PLUGINS_FILE=$home/plugins \
    RABBITMQ_MNESIA_BASE=$home/data RABBITMQ_LOG_BASE=$home RABBITMQ_LOGS=- RABBITMQ_PID_FILE=$home/pid \
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=$erlang_flags RABBITMQ_CTL_ERL_ARGS=$erlang_flags \
    "${@:2}"
}

rabbitmq_pid() { live_pid "$dir/$1/pid" "$dir/erlang"; }

rabbitmq_start() {
  local node=$1 port
  rabbitmq_pid "$node" >/dev/null && return 0
  (umask 077 && mkdir -p "$dir/$node" "$dir/erlang")
  epmd_start
  port=$(claim_port "$node" 5672)
  claim_port "$node-distribution" >/dev/null
  echo "[${SERVICES_RABBITMQ_PLUGINS:-}]." >"$dir/$node/plugins"
  cat >"$dir/$node/rabbitmq.conf" <<CONF
listeners.tcp.1 = 127.0.0.1:$port
default_user = embargo
default_pass = $password
log.console.use_colors = off
$(tr ';' '\n' <<<"${SERVICES_RABBITMQ_CONF:-}")
CONF
  with_node "$node" spawn "$dir/$node.log" rabbitmq-server
  await_server RabbitMQ $! "$dir/$node.log" listens_on $! "$port"
}

# rabbitmq_end SIGNAL NODE
rabbitmq_end() {
  local pid
  pid=$(rabbitmq_pid "$2") || return 0
  end_process "$1" "$pid"
}

epmd_pid() { [[ -e $dir/epmd.port ]] && live_pid "$dir/epmd.pid" "-port $(<"$dir/epmd.port")"; }

epmd_start() {
  epmd_pid >/dev/null && return 0
  local port
  port=$(claim_port epmd)
  spawn "$dir/epmd.log" epmd -address 127.0.0.1 -port "$port"
  echo $! >"$dir/epmd.pid"
  await_server epmd $! "$dir/epmd.log" listens_on $! "$port"
}

epmd_stop() {
  local pid
  pid=$(epmd_pid) || return 0
  end_process TERM "$pid"
}

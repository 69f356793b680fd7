# shellcheck shell=bash
# Messages, waiting, processes, ports and the build, for every script.

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# major_version PROGRAM: the first number that it prints of itself, or 0 if it is missing or broken.
major_version() {
  if [[ $("$1" --version 2>/dev/null) =~ ([0-9]+) ]]; then echo "${BASH_REMATCH[1]}"; else echo 0; fi
}

is_root() { [[ $(id -u) == 0 ]]; }

# await SECONDS COMMAND...: repeats the command until it succeeds; fails when the time is up.
await() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.1
  done
}

# A process that has ended but was not yet reaped counts as gone.
is_gone() { [[ $(ps -o stat= -p "$1") != *[RSDTIU]* ]]; }

# live_pid FILE TEXT: prints the process id in FILE if that process has TEXT in its command line.
# The text guards against an id that a reboot has given to some other program.
live_pid() {
  local pid
  pid=$(head -n 1 "$1" 2>/dev/null) && [[ $pid && $(ps -ww -o args= -p "$pid") == *"$2"* ]] &&
    echo "$pid"
}

# end_process SIGNAL PID: returns once the process has ended, by force after half a minute.
end_process() {
  kill -CONT "$2" 2>/dev/null && kill "-$1" "$2" 2>/dev/null || return 0
  # In a trap, a bare return would give the status of the command that was interrupted.
  await 30 is_gone "$2" && return 0
  kill -KILL "$2" 2>/dev/null || true
  await 30 is_gone "$2"
}

# spawn LOG COMMAND...: runs the command in a process group of its own, out of reach of Ctrl-C, so
# that its owner decides the order in which things stop. Its id is left in $!.
spawn() {
  local log=$1
  shift
  set -m
  "$@" </dev/null >>"$log" 2>&1 &
  set +m
  disown
}

is_listening() {
  if [[ -r /proc/net/tcp ]]; then
    grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6
  else
    netstat -an | grep -E "[.:]$1 .*LISTEN" >/dev/null
  fi
}

# listens_on GROUP PORT [COMMAND...]: whether a process of that group, and not some other program
# that took the port first, is the listener. The command is a prefix that becomes the group's user.
listens_on() {
  local sockets folders
  if [[ ! -r /proc/net/tcp ]]; then
    lsof -a -g "$1" "-iTCP:$2" -sTCP:LISTEN >/dev/null
    return
  fi
  sockets=$(cat /proc/net/tcp{,6} 2>/dev/null |
    awk -v port="$(printf :%04X "$2")" '$4 == "0A" && $2 ~ port "$" { print "socket:[" $10 "]" }') || true
  [[ $sockets ]] || return 1
  folders=$(pgrep -g "$1" | sed 's|.*|/proc/&/fd|') || return 1
  # shellcheck disable=SC2086 # one folder per word
  grep -qF "$sockets" <<<"$("${@:3}" ls -l $folders 2>/dev/null)"
}

# free_port [WANTED]: the wanted port if it is free, else one below the range that the kernel gives
# to outgoing connections, so that a restarted server finds it free again.
free_port() {
  local port=${1:-}
  while [[ -z $port ]] || is_listening "$port"; do
    port=$((10000 + RANDOM % 10000))
  done
  echo "$port"
}

# await_server NAME PID LOG COMMAND...: waits until the command succeeds, and shows the end of the
# log if the server dies or takes too long.
await_server() {
  local name=$1 pid=$2 log=$3 deadline=$((SECONDS + 180))
  shift 3
  until "$@"; do
    if is_gone "$pid" || ((SECONDS > deadline)); then
      tail -n 30 "$log" >&2
      die "$name did not start; its log is $log"
    fi
    sleep 0.2
  done
}

require_build_tools() {
  has java && has mvn && (($(major_version "${JAVA_HOME:+$JAVA_HOME/bin/}javac") >= 25)) ||
    die "install a JDK (25 or later, not only its runtime) and Maven 3.10, then run this again"
  has ps && has pgrep || die "install ps and pgrep (the package procps), then run this again"
}

jar=target/quarkus-app/quarkus-run.jar

jar_is_current() { [[ -e $jar && -z $(find pom.xml src/main -newer "$jar") ]]; }

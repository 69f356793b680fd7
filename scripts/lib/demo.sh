# shellcheck shell=bash disable=SC2154 # url, log and service_pid come from scripts/run
# The story that scripts/run --demo tells. It fails if the service does anything else.

tell() { printf '%s  %s\n' "$(date -u +%T)" "$*"; }

call() { curl --silent --show-error --fail --noproxy '*' "$url/api/v1/$1" "${@:2}"; }

# field NAME: the first text field of that name in the JSON on standard input.
field() { grep -o "\"$1\" *: *\"[^\"]*\"" | sed -n '1s/.*: *"\(.*\)"/\1/p'; }

# schedule ROUTING_KEY START END: times are in epoch seconds. Prints the id.
schedule() {
  call messages -H 'Content-Type: application/json' -d "{\"routingKey\": \"$1\",
    \"visibleFrom\": \"${2}000\", \"visibleTo\": \"${3}000\", \"payloadText\": \"Hello from $1\"}" | field id
}

window_of() {
  local record
  record=$(call "messages/$1")
  echo "from $(field visibleFrom <<<"$record") to $(field visibleTo <<<"$record")"
}

has_state() { [[ $(call "messages/$1" | field state) == "$2" ]]; }

arrival_of() { grep -o "Demo queue received $1.*" "$log"; }

show_arrival() {
  await 60 arrival_of "$1" >/dev/null || die "$1 did not arrive"
  tell "$(arrival_of "$1")"
}

show_demo() {
  local now punctual brief survivor
  printf '\nA message is released on time.\n'
  now=$(date +%s)
  punctual=$(schedule demo.punctual $((now + 4)) $((now + 3600)))
  tell "Scheduled demo.punctual $(window_of "$punctual")"
  show_arrival demo.punctual

  printf '\nTwo more fall due while the service is dead.\n'
  now=$(date +%s)
  survivor=$(schedule demo.survivor $((now + 4)) $((now + 3600)))
  tell "Scheduled demo.survivor $(window_of "$survivor")"
  brief=$(schedule demo.brief $((now + 4)) $((now + 5)))
  tell "Scheduled demo.brief    $(window_of "$brief")"
  end_process KILL "$service_pid"
  tell "Killed the service with SIGKILL"
  until (($(date +%s) >= now + 5)); do sleep 0.2; done
  tell "Starting it again"
  start_service

  printf '\nThe one whose window is still open is delivered. The other is not sent late.\n'
  show_arrival demo.survivor
  await 60 has_state "$brief" expired && ! arrival_of demo.brief || die "demo.brief did not expire"
  tell "demo.brief is expired: $(call "messages/$brief" | field reason)"
}

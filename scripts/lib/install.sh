# shellcheck shell=bash
# Gets programs into a cache that all clones share. Nothing is installed system-wide.

# Root's cache is outside its home, since PostgreSQL then runs as another user.
if is_root; then
  cache=${SERVICES_CACHE:-/var/cache/embargo}
else
  cache=${SERVICES_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/embargo}
fi

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }

default_source() {
  if conda_tool >/dev/null; then
    echo conda
  elif has apt-get; then
    echo debian
  else
    die "install micromamba (https://mamba.readthedocs.io) and run this again, or use: docker compose up"
  fi
}

# cached NAME INSTALLER PACKAGE...: prints the folder NAME of the cache, filled on first use.
cached() (
  local prefix=$cache/$1 installer=$2
  shift 2
  if [[ ! -e $prefix/.complete ]]; then
    umask 022
    mkdir -p "$cache" || exit
    exec 9>"$prefix.lock"
    if has flock; then flock 9; fi
    if [[ ! -e $prefix/.complete ]]; then
      say "Fetching $* into $prefix"
      rm -rf "$prefix"
      if ! "$installer" "$prefix" "$@" >"$prefix.log" 2>&1; then
        tail -n 15 "$prefix.log" >&2
        die "could not fetch $*; the log is $prefix.log"
      fi
      touch "$prefix/.complete"
    fi
  fi
  echo "$prefix"
)

install_from_conda() {
  local prefix=$1
  shift
  "$(conda_tool)" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@"
}

# Unpacks the packages and whatever they need that the machine lacks. Installing them would take
# root, and would start system-wide servers on the usual ports.
install_from_debian() (
  local prefix=$1 needed missing package
  shift
  mkdir -p "$prefix/apt/lists/partial" && cd "$prefix/apt" || exit
  local private=(-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
  apt-get "${private[@]}" update || exit
  # A server finds its parts relative to itself, so they are fetched even if the machine has them.
  needed=$(apt-cache "${private[@]}" depends --recurse --important "$@" |
    grep -E '^(erlang-[a-z0-9-]+|postgresql(-client)?-[0-9]+)$' | grep -v hipe)
  # shellcheck disable=SC2086 # one package per word
  missing=$(apt-get "${private[@]}" install --simulate --no-install-recommends "$@" |
    awk '$1 == "Inst" { print $2 }') &&
    apt-get "${private[@]}" download "$@" $needed $missing || exit
  for package in *.deb; do
    dpkg-deb --extract "$package" "$prefix" || exit
  done
  rm -rf "$prefix/apt"
)

# Debian's launcher for Erlang names its own folder outright.
install_debian_servers() {
  install_from_debian "$@" &&
    sed -i "s|ROOTDIR=/usr/lib/erlang|ROOTDIR='$1/usr/lib/erlang'|" "$1"/usr/lib/erlang/{,erts-*/}bin/erl
}

# use_servers SOURCE: puts the programs of PostgreSQL, Erlang and RabbitMQ first on the PATH, and
# names PostgreSQL's folder in postgres_bin.
use_servers() {
  local prefix
  case $1 in
    conda)
      prefix=$(cached postgresql-18-rabbitmq-4.2.5 install_from_conda postgresql=18 rabbitmq-server=4.2.5)
      postgres_bin=$prefix/bin
      PATH=$prefix/lib/rabbitmq/sbin:$prefix/lib/erlang/bin:$prefix/bin:$PATH
      ;;
    debian)
      prefix=$(cached debian-servers install_debian_servers postgresql rabbitmq-server)
      postgres_bin=$(echo "$prefix"/usr/lib/postgresql/*/bin)
      PATH=$(echo "$prefix"/usr/lib/rabbitmq/lib/*/sbin):$(echo "$prefix"/usr/lib/erlang/erts-*/bin):$PATH
      PATH=$postgres_bin:$prefix/usr/lib/erlang/bin:$PATH
      LD_LIBRARY_PATH=$(echo "$prefix"/usr/lib/*-linux-gnu*)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
      export LD_LIBRARY_PATH
      ;;
    *) die "SERVICES_SOURCE is '$1'; it must be conda or debian" ;;
  esac
}

# Prints the path of the library that gives a process a wrong clock.
faketime_library() {
  local prefix
  if has apt-get; then
    prefix=$(cached debian-faketime install_from_debian libfaketime) || return
  else
    prefix=$(cached faketime install_from_conda libfaketime) || return
  fi
  find "$prefix" -name 'libfaketimeMT.so.1'
}

# Gives the unpacked libraries a bin/python that finds them, as a conda environment has.
install_debian_python() {
  local python=/usr/bin/python3
  install_from_debian "$@" && mkdir -p "$1/bin" || return
  if [[ -e $1$python ]]; then python=$1$python; fi
  cat >"$1/bin/python" <<LAUNCHER && chmod +x "$1/bin/python"
#!/bin/sh
export PYTHONPATH='$1/usr/lib/python3/dist-packages' LD_LIBRARY_PATH='$(echo "$1"/usr/lib/*-linux-gnu*)'
exec '$python' "\$@"
LAUNCHER
}

install_from_npm() {
  local prefix=$1
  shift
  mkdir -p "$prefix" && npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund "$@"
}

# install_from_maven PREFIX POM: copies the libraries that the file lists.
install_from_maven() {
  mvn --batch-mode --quiet -f "$2" -DoutputDirectory="$1" \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies
}

# Gets what the examples need: CLIENTS_PYTHON has pika, Celery and psycopg2, and node finds amqplib.
# The frameworks have folders of their own, so that their libraries meet no others.
use_clients() {
  local prefix
  if [[ ${SERVICES_SOURCE:-$(default_source)} == debian ]]; then
    prefix=$(cached debian-python-clients install_debian_python python3-pika python3-celery python3-psycopg2)
  else
    prefix=$(cached python-celery-5.6 install_from_conda python=3.12 pika celery=5.6 psycopg2)
  fi
  export CLIENTS_PYTHON=$prefix/bin/python
  if (($(major_version node) < 26)) || ! has npm; then
    conda_tool >/dev/null || die "install Node.js (26 or later) and npm, then run this again"
    prefix=$(cached nodejs-26 install_from_conda nodejs=26)
    PATH=$prefix/bin:$PATH
  fi
  prefix=$(cached amqplib-2.4.6 install_from_npm amqplib@2.4.6)
  export NODE_PATH=$prefix/node_modules
  CLIENTS_NEST=$(cached nestjs-12.9.0 install_from_npm @golevelup/nestjs-rabbitmq@9.3.0 \
    @nestjs/{common,core}@12.9.0 reflect-metadata@0.2.2 rxjs@7.8.2)/node_modules
  CLIENTS_STREAM=$(cached spring-cloud-stream-5.1.1 install_from_maven src/test/resources/plugin-programs/stream/pom.xml)
  export CLIENTS_NEST CLIENTS_STREAM
}

# Debian's launchers name their own folder outright, so the unpacked programs get others.
install_debian_browser() {
  local program
  install_from_debian "$@" && mkdir -p "$1/bin" || return
  for program in chromium chromedriver; do
    cat >"$1/bin/$program" <<LAUNCHER && chmod +x "$1/bin/$program" || return
#!/bin/sh
export LD_LIBRARY_PATH='$(echo "$1"/usr/lib/*-linux-gnu*/{,pulseaudio} | tr ' ' :)'
exec '$1/usr/lib/chromium/'$program "\$@"
LAUNCHER
  done
}

# Puts chromium and chromedriver on the PATH, for the console's tests.
use_browser() {
  local prefix version
  version=$(major_version chromium)
  if ((version > 0 && version == $(major_version chromedriver))); then return; fi
  has apt-get || die "install Chromium and the chromedriver of its version on the PATH, then run this again"
  # Chromium finds its resources beside itself, so they are fetched even if the machine has them.
  prefix=$(cached debian-chromium install_debian_browser chromium chromium-common chromium-driver)
  PATH=$prefix/bin:$PATH
}

# Prints the folder of a Firefox with its libraries and geckodriver, or nothing if there is no way to get one.
firefox_home() {
  if conda_tool >/dev/null; then
    cached firefox-157 install_from_conda firefox=157 geckodriver gtk3 alsa-lib
  else
    say "Without micromamba there is no Firefox, so the console is tested in Chromium alone"
  fi
}

# shellcheck shell=bash
# How ./dev obtains packages: from the system's Debian suite, or unpacked from another one.

deps=$PWD/build/deps
lacking=()
# shellcheck disable=SC2034  # read by the other files
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)  # nproc would obey those two

say() { printf '[dev] %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }

on_debian_12() { grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2; die "failed: $*"; }
}

have_header() { printf '#include <%s>\n' "$1" | "${CXX:-c++}" -std=c++20 -x c++ -E - &>/dev/null; }

# present PACKAGE:PROOF. The proof is a command or a <header>; without one, Debian's dpkg is asked.
present() {
  local proof=${1#*:}
  case $1 in
    *:\<*\>) have_header "${proof:1:-1}" ;;
    *:*) command -v "$proof" >/dev/null ;;
    *) ! on_debian_12 || [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

# need PACKAGE[:PROOF]...: installs the missing ones on Debian 12, and notes them elsewhere.
need() {
  local item missing=()
  for item; do present "$item" || missing+=("${item%%:*}"); done
  ((${#missing[@]})) || return 0
  on_debian_12 || { lacking+=("${missing[@]}"); return; }
  say "installing ${missing[*]}"
  update_system_lists
  quietly as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

stop_if_lacking() {
  ((${#lacking[@]})) || return 0
  say "please install these (by their Debian names) and try again:"
  printf '  %s\n' "${lacking[@]}" >&2
  exit 1
}

# A broken third-party source must not stop us; the command that follows reports what matters.
update_system_lists() { as_root apt-get update &>/dev/null || true; }

debian_mirror() {
  # shellcheck disable=SC2016  # $(REPO_URI) is apt's syntax
  apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p
}

# suite_apt deb|deb-src SUITE ARGUMENT...: apt-get on a private state, leaving the system's alone.
suite_apt() {
  local type=$1 suite=$2 state=$deps/apt/$1-$2
  shift 2
  local options=("-oDir::Etc::SourceList=$state/suite.list" "-oDir::Etc::SourceParts=$state/parts"
    "-oDir::State::Lists=$state/lists" "-oDir::Cache=$state/cache" -oAcquire::Languages=none)
  mkdir -p "$state"/{lists/partial,cache/archives/partial,parts}
  [[ $(debian_mirror) ]] || update_system_lists
  echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $suite main" \
    >"$state/suite.list"
  quietly apt-get "${options[@]}" update
  apt-get "${options[@]}" "$@"
}

# unpack SUITE FOLDER PACKAGE...: unpacks binary packages of another suite under FOLDER.
unpack() {
  local suite=$1 folder=$2 file
  shift 2
  mkdir -p "$folder/debs"
  (cd "$folder/debs" && quietly suite_apt deb "$suite" download "$@")
  for file in "$folder"/debs/*.deb; do dpkg -x "$file" "$folder"; done
  rm -r "$folder/debs"
}

# from_pypi FOLDER WHEEL...
from_pypi() {
  say "unpacking ${*:2} from PyPI"
  need python3-pip:pip3
  stop_if_lacking
  quietly pip3 install --no-deps --only-binary :all: --target "$@"
}

# once NAME FUNCTION: has FUNCTION fill the folder $deps/NAME, unless an earlier call finished.
once() {
  local folder=$deps/$1
  [[ -e $folder/.complete ]] && return
  rm -rf "$folder"
  mkdir -p "$folder"
  "$2" "$folder"
  touch "$folder/.complete"
}

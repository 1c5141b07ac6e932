# shellcheck shell=bash disable=SC2154  # the script that reads this sets $kokkos
# Moves to a folder outside the checkout, with a copy of it in heddle/.
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export OMP_PROC_BIND=false

# The working tree as it is, in a repository of its own.
mkdir heddle
tar -C "$checkout" --exclude=./build --exclude=./.git -cf - . | tar -xf - -C heddle
git -C heddle init -q -b main
git -C heddle add -A
git -C heddle -c user.name=test -c user.email=test@example.invalid commit -qm "The working tree"

# configure SOURCE BUILD OPTION...
configure() { cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING "-DKokkos_ROOT=$kokkos" "${@:3}" >/dev/null; }

# project SOURCE BUILD OPTION...
project() {
  echo "== $2"
  configure "$@" "-DCMAKE_CXX_FLAGS=-O2 -march=native"
  cmake --build "$2"
}

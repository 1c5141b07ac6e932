# shellcheck shell=bash disable=SC2154  # $deps comes from packages.sh
# The API reference and the manual's site.

write_reference() {
  need doxygen:doxygen
  stop_if_lacking
  rm -rf build/reference
  mkdir -p build
  doxygen cmake/reference/Doxyfile
}

make_sphinx_environment() { python_environment "$1" furo==2025.12.19 myst-parser==5.2.1 sphinx==9.0.4; }

# It fails on a link or an anchor that leads nowhere.
write_manual() {
  need python3:python3 python3-venv
  write_reference
  once sphinx make_sphinx_environment
  rm -rf build/site
  quietly "$deps/sphinx/bin/python" -B -m sphinx -q -W -E -b html -c cmake/manual -d build/doctrees . build/site
}

#!/usr/bin/env bash
# Gets what is missing and builds what is out of date.
#   ./build.sh            build
#   ./build.sh serve      build, then serve the page (further arguments go to `toroscope serve`)
#   ./build.sh test       build, then run every test (further arguments go to Jest)
#   ./build.sh make T     make target T of the Makefile, with the compilers found
set -euo pipefail
cd "$(dirname "$0")"

EMSCRIPTEN_VERSION=4.0.9
# conda-forge's Emscripten pins a Binaryen that cannot link at -O2 or above.
BINARYEN_VERSION=121
cache=${XDG_CACHE_HOME:-$HOME/.cache}/toroscope

has() { command -v "$1" >/dev/null; }
say() { echo "build.sh: $*" >&2; }
stop() {
  say "$@"
  exit 1
}

check_prerequisites() {
  has node && has npm || stop "install Node.js 20.19 or later, with npm: https://nodejs.org"
  node -e 'const [a, b] = process.versions.node.split("."); process.exit(a > 20 || (a == 20 && b >= 19) ? 0 : 1)' ||
    stop "Node.js $(node --version) is too old to build with; install 20.19 or later"
  has make || stop "install GNU make (Debian: apt install make; macOS: xcode-select --install)"
}

install_packages() {
  # npm keeps its own lock file in node_modules. Scripts stay off: `prepare` is this script.
  [ node_modules/.package-lock.json -nt package-lock.json ] ||
    npm ci --ignore-scripts --include=dev --no-audit --no-fund >&2
}

is_emscripten_4() { "$1" --version 2>/dev/null | head -n 1 | grep -q ') 4\.'; }

conda_environment() { # MANAGER NAME VERSION PROGRAM
  [ -x "$cache/$2/bin/$4" ] && return
  say "installing $2 $3 from conda-forge into $cache"
  rm -rf "${cache:?}/$2"
  "$1" create --yes --quiet --prefix "$cache/$2" --override-channels --channel conda-forge "$2=$3" >&2
}

from_conda() {
  local manager
  manager=$(command -v micromamba || command -v mamba || command -v conda || echo false)
  [ "$manager" != false ] || [ -x "$cache/binaryen/bin/wasm-opt" ] || return 1
  conda_environment "$manager" emscripten $EMSCRIPTEN_VERSION emcc &&
    conda_environment "$manager" binaryen $BINARYEN_VERSION wasm-opt || return 1
  # That environment has its own Node and Python, which only the compiler may see.
  EMCC="env PATH='$cache/emscripten/bin:/usr/bin:/bin' EM_BINARYEN_ROOT='$cache/binaryen' emcc"
}

from_emsdk() {
  local sdk=$cache/emsdk
  if [ ! -f "$sdk/.emscripten" ]; then
    has git && has python3 || return 1
    say "installing Emscripten $EMSCRIPTEN_VERSION with emsdk into $cache"
    [ -d "$sdk" ] || git clone --quiet --depth 1 https://github.com/emscripten-core/emsdk.git "$sdk" || return 1
    "$sdk/emsdk" install $EMSCRIPTEN_VERSION >&2 && "$sdk/emsdk" activate $EMSCRIPTEN_VERSION >&2 || return 1
  fi
  EMCC="'$sdk/upstream/emscripten/emcc'"
}

find_emscripten() {
  if has emcc && is_emscripten_4 emcc; then
    EMCC=emcc
  else
    from_conda || from_emsdk ||
      stop "could not get Emscripten 4. Put its emcc on PATH, or install micromamba (or git and python3, for emsdk) and check the network."
  fi
  export EMCC
}

# The sanitizers, the oracle and two browsers. Only root on Debian gets them without being asked.
install_test_tools() {
  local missing=()
  has clang-22 || missing+=(clang-22 libclang-rt-22-dev)
  has mlir-opt-22 || missing+=(mlir-22-tools)
  has "${CHROMIUM:-chromium}" || missing+=(chromium)
  has "${FIREFOX:-firefox-esr}" || missing+=(firefox-esr)
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] && has apt-get && say "installing ${missing[*]}" && apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes "${missing[@]}" >&2 ||
    stop "the tests need more programs. On Debian: sudo apt install ${missing[*]}"
}

build() {
  check_prerequisites
  install_packages
  find_emscripten
  make --silent --jobs "$(getconf _NPROCESSORS_ONLN)" "$@" >&2
}

command=${1:-build}
shift || true
case $command in
build) build package page ;;
make) build "$@" ;;
serve)
  build package page
  exec node dist/cli.js serve "$@"
  ;;
test)
  install_test_tools
  build package page native-tests
  exec npm test --silent -- "$@"
  ;;
*) stop "unknown command '$command'; use serve, test, or none to build" ;;
esac

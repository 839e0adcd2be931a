# What the scripts share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Lets the wheel's build reuse the objects of build/: same paths, same name for the compiler, and
# no matter that Python sets a locale.
export CXX=${CXX:-c++} CCACHE_BASEDIR=$PWD CCACHE_SLOPPINESS=locale CMAKE_CXX_COMPILER_LAUNCHER=ccache

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }

# Installs those of the named Debian packages that are missing.
apt_install() {
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  step "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# What building needs, and the packages given as arguments.
install_build_tools() {
  local libraries
  mapfile -t libraries < <(grep '^[a-z]' scripts/debian-packages.txt)
  apt_install g++ cmake ninja-build ccache python3-venv python3-dev "${libraries[@]}" "$@"
  # Debian has no Arrow. pyarrow brings the C++ library that Parquet and Feather need.
  [[ -x .venv/bin/pip ]] || /usr/bin/python3 -m venv .venv
  if ! compgen -G '.venv/lib/*/site-packages/pyarrow' >/dev/null; then
    step "Installing pyarrow into .venv"
    .venv/bin/pip install --quiet --no-compile pyarrow
  fi
}

# What testing needs too; the Python packages go into .venv.
install_test_tools() {
  local browser=()
  # Ubuntu has Chromium only as a snap. Without one, the browser tests are skipped.
  if grep -qx ID=debian /etc/os-release; then browser=(chromium); fi
  install_build_tools libgtest-dev libgmock-dev wordnet-base openmpi-bin mpich iproute2 time curl \
    "${browser[@]}" "$@"
  if ! cmp -s scripts/python-packages.txt .venv/installed.txt; then
    step "Installing Python packages into .venv"
    .venv/bin/pip install --quiet --no-compile -r scripts/python-packages.txt
    cp scripts/python-packages.txt .venv/installed.txt
  fi
}

# configure FOLDER [CMAKE OPTIONS]. A folder that is already configured keeps its settings.
configure() {
  local first_time=()
  [[ -e $1/CMakeCache.txt ]] || first_time=(-G Ninja -DCMAKE_UNITY_BUILD=ON)
  cmake -S . -B "$1" --log-level=WARNING "${first_time[@]}" "${@:2}"
}

configure_for_tests() {
  configure build -DGRAPHKEEL_TESTS=ON -DGRAPHKEEL_PYTHON=ON \
    -DPython_EXECUTABLE="$PWD/.venv/bin/python"
}

# A compiler can take 1 GB, so Ninja's default of two more jobs than cores is too many.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=$CMAKE_BUILD_PARALLEL_LEVEL

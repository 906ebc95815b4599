# shellcheck shell=bash
# Shared by the scripts in this folder: installs what is missing, and configures build/.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

BUILD_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config python3 ocl-icd-opencl-dev opencl-headers
    libvkfft-dev libzip-dev libjansson-dev)
# Formatters change between versions, so the checks name one wherever the system has it.
LLVM_VERSION=14
PYTHON_ENV=$PWD/.pyenv

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

update_package_lists() {
    [ -n "${lists_updated:-}" ] || as_root apt-get update -qq
    lists_updated=1
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

install_packages() {
    if ! has_apt; then
        echo "This is not Debian or Ubuntu. If a step fails, install your system's equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs clang-format or clang-tidy.
install_llvm_tool() {
    command -v "$1-$LLVM_VERSION" >/dev/null && return
    if has_apt && update_package_lists && apt-cache show "$1-$LLVM_VERSION" >/dev/null 2>&1; then
        install_packages "$1-$LLVM_VERSION"
    else
        install_packages "$1"
    fi
}

llvm_tool() {
    command -v "$1-$LLVM_VERSION" || echo "$1"
}

# NumPy 2, SciPy and ml_dtypes are the references of the tests, and ruff checks the Python. Stable distributions lack them.
install_python_tools() {
    "$PYTHON_ENV/bin/python" -c 'import numpy, scipy, ml_dtypes, mypy' 2>/dev/null && [ -x "$PYTHON_ENV/bin/ruff" ] && return
    rm -rf "$PYTHON_ENV"
    echo "Installing NumPy, SciPy, ml_dtypes, ruff and mypy into $PYTHON_ENV"
    if command -v micromamba >/dev/null; then
        micromamba create -y -q -p "$PYTHON_ENV" -c conda-forge python=3.12 'numpy>=2.3' scipy ml_dtypes ruff mypy
    else
        install_packages python3-venv
        python3 -m venv "$PYTHON_ENV"
        "$PYTHON_ENV/bin/pip" install -q 'numpy>=2.2' scipy ml_dtypes ruff mypy
    fi
}

install_test_tools() {
    install_packages "${BUILD_PACKAGES[@]}" pocl-opencl-icd libcmocka-dev libdlpack-dev g++ locales
    install_packages cmake git groff-base libopenmpi-dev openmpi-bin liblapacke-dev
    install_python_tools
}

# configure [OPTION...]
configure() {
    if [ -f build/build.ninja ]; then meson setup --reconfigure build "$@"; else meson setup build "$@"; fi
}

configure_for_tests() {
    configure -Dwerror=true -Db_ndebug=false -Dtests=enabled -Dvkfft=enabled -Dmpi=enabled -Dlibzip=enabled \
        -Djansson=enabled -Dpython="$PYTHON_ENV/bin/python"
}

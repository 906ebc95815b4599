#!/usr/bin/env bash
# Installs the build in $BUILD at another place than its prefix, and uses it through pkg-config and CMake.
set -euo pipefail
source "$(dirname "$0")/outside.sh"

meson install -C "$BUILD" --no-rebuild --quiet --destdir "$scratch/installed"
use_installation "$scratch/installed"
expect_output "evcl $(pkg-config --modversion evcl)" "$prefix/bin/evcl" --version
for document in evcl.1 reference.html; do
    [ -n "$(find "$prefix" -name $document)" ] || fail "$document was not installed"
done

build_with_pkg_config by-pkg-config
check_programs by-pkg-config

command -v cmake >/dev/null || { echo "pkg-config works, but CMake is not installed"; exit 77; }
cp -R "$SOURCE/tests/packaging/consumers/cmake" by-cmake
cp ./*.c by-cmake
CC=${compiler[-1]} cmake -G Ninja -S by-cmake -B by-cmake/build -DCMAKE_PREFIX_PATH="$prefix"
cmake --build by-cmake/build
check_programs by-cmake/build

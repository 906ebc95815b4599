#!/usr/bin/env bash
# Installs into a scratch folder, and uses the result from outside: check_install.sh SOURCE BUILD COMPILER...
set -euo pipefail
source_folder=$1 build=$2
shift 2
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

meson install -C "$build" --no-rebuild --quiet --destdir "$root"
cd "$root"
PKG_CONFIG_PATH=$(dirname "$(find "$root" -name evcl.pc)")
export PKG_CONFIG_PATH
prefix=$root$(pkg-config --variable=prefix evcl)
flags() {
    pkg-config --define-variable=prefix="$prefix" "$@" evcl
}
libraries=$(flags --variable=libdir)
read -ra shared <<<"$(flags --cflags --libs)"
read -ra static <<<"$(flags --static --cflags --libs | sed "s|-levcl|$libraries/libevcl.a|")"

"$@" "$source_folder/examples/quickstart.c" -o shared "${shared[@]}"
"$@" "$source_folder/examples/quickstart.c" -o static "${static[@]}"
[ "$(LD_LIBRARY_PATH=$libraries ./shared)" = 15000 ]
[ "$(./static)" = 15000 ]
[ "$("$prefix/bin/evcl" --version)" = "evcl $(flags --modversion)" ]

# The library exports exactly the functions that the headers declare.
diff <(cat "$prefix"/include/evcl/*.h | grep '^EVCL_API' | grep -o 'evcl_[a-z0-9_]*(' | tr -d '(' | sort) \
    <(nm -D --defined-only "$libraries/libevcl.so" | awk '$2 == "T" { print $3 }' | sort)

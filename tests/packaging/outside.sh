# shellcheck shell=bash
# Shared by the checks that use evcl as a stranger would. It moves to a scratch folder, which has the main job as
# quickstart.c. $SOURCE is the checkout, and $CC the compiler.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
cp "$SOURCE/examples/quickstart.c" .
read -ra compiler <<<"$CC"

fail() {
    echo "$*" >&2
    exit 1
}

# expect_output TEXT COMMAND...
expect_output() {
    local printed
    printed=$("${@:2}")
    [ "$printed" = "$1" ] || fail "${*:2} printed '$printed' instead of '$1'"
}

loads_evcl() {
    [[ $(readelf --dynamic "$1") == *NEEDED*libevcl* ]]
}

# check_linkage SHARED_PROGRAM STATIC_PROGRAM
check_linkage() {
    loads_evcl "$1" || fail "$1 does not load the shared library"
    ! loads_evcl "$2" || fail "$2 loads the shared library"
}

# Both programs of a folder do the main job.
check_programs() {
    check_linkage "$1/shared" "$1/static"
    expect_output 15000 "$1/shared"
    expect_output 15000 "$1/static"
}

# Points pkg-config at the installation below a folder, wherever that was meant to be. Sets $prefix and $libraries.
use_installation() {
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name evcl.pc)")${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export PKG_CONFIG_PATH
    prefix=$(dirname "$(dirname "$(find "$1" -type f -name evcl)")")
    sed -i "s|^prefix=.*|prefix=$prefix|" "${PKG_CONFIG_PATH%%:*}"/*.pc
    libraries=$(pkg-config --variable=libdir evcl)
}

# build_with_pkg_config FOLDER PACKAGE SOURCE: makes FOLDER/shared and FOLDER/static, as docs/installing.md says.
build_with_pkg_config() {
    local shared static
    read -ra shared <<<"$(pkg-config --cflags --libs "$2")"
    read -ra static <<<"$(pkg-config --static --cflags --libs "$2" | sed -E 's/-l(evcl[a-z-]*)/-l:lib\1.a/g')"
    mkdir "$1"
    "${compiler[@]}" "$3" -o "$1/shared" "${shared[@]}" -Wl,-rpath,"$libraries"
    "${compiler[@]}" "$3" -o "$1/static" "${static[@]}"
}

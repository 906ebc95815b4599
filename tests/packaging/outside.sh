# shellcheck shell=bash
# Shared by the checks that use evcl as a stranger would. It moves to a scratch folder, which has the main job as
# quickstart.c, and one for MPI as ranks.c. $SOURCE is the checkout, $CC the compiler, and $MPI enabled or disabled.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
cp "$SOURCE/examples/quickstart.c" .
awk '/^```$/ && inside { exit } inside; /^```c$/ { inside = 1 }' "$SOURCE/docs/mpi.md" >ranks.c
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

# expect_refusal CAUSE COMMAND...
expect_refusal() {
    local printed
    if printed=$("${@:2}" 2>&1) || [[ $printed != *"$1"* ]]; then
        fail "${*:2} printed '$printed', not a refusal with '$1'"
    fi
}

loads_evcl() {
    [[ $(readelf --dynamic "$1") == *NEEDED*libevcl* ]]
}

# check_linkage SHARED_PROGRAM STATIC_PROGRAM
check_linkage() {
    loads_evcl "$1" || fail "$1 does not load the shared library"
    ! loads_evcl "$2" || fail "$2 loads the shared library"
}

# A folder's programs are linked as their names say, and do their jobs.
check_programs() {
    check_linkage "$1/shared" "$1/static"
    expect_output 15000 "$1/shared"
    expect_output 15000 "$1/static"
    [ "$MPI" = enabled ] || return 0
    check_linkage "$1/mpi_shared" "$1/mpi_static"
    expect_output "2 1" "$SOURCE/tests/mpi/mpirun.sh" -n 2 "$1/mpi_shared"
    expect_output "2 1" "$SOURCE/tests/mpi/mpirun.sh" -n 2 "$1/mpi_static"
}

# Points pkg-config at the installation below a folder, wherever that was meant to be. Sets $prefix and $libraries.
use_installation() {
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name evcl.pc)")${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    export PKG_CONFIG_PATH
    prefix=$(dirname "$(dirname "$(find "$1" -type f -name evcl)")")
    sed -i "s|^prefix=.*|prefix=$prefix|" "${PKG_CONFIG_PATH%%:*}"/*.pc
    libraries=$(pkg-config --variable=libdir evcl)
}

# link_both_ways PACKAGE SOURCE OUTPUT_PREFIX, as docs/installing.md says.
link_both_ways() {
    local shared static
    read -ra shared <<<"$(pkg-config --cflags --libs "$1")"
    read -ra static <<<"$(pkg-config --static --cflags --libs "$1" | sed -E 's/-l(evcl[a-z-]*)/-l:lib\1.a/g')"
    "${compiler[@]}" "$2" -o "$3shared" "${shared[@]}" -Wl,-rpath,"$libraries"
    "${compiler[@]}" "$2" -o "$3static" "${static[@]}"
}

# Makes a folder for check_programs.
build_with_pkg_config() {
    mkdir "$1"
    link_both_ways evcl quickstart.c "$1/"
    [ "$MPI" = disabled ] || link_both_ways evcl-mpi ranks.c "$1/mpi_"
}

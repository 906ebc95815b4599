#!/usr/bin/env bash
# Packs a tarball, builds evcl anew from that and uses it: check_sources.sh subproject|installed
set -euo pipefail
source "$(dirname "$0")/outside.sh"

[ -e "$SOURCE/.git" ] || { echo "this is no git checkout"; exit 77; }
# A git hook that runs the tests would point git at the real repository.
mapfile -t repository_variables < <(git rev-parse --local-env-vars)
unset "${repository_variables[@]}"

# Makes a folder a repository with one commit, whatever the user's hooks and settings are.
commit_folder() {
    git init --quiet "$1"
    git -C "$1" add --all --force
    local tree
    tree=$(git -C "$1" write-tree)
    git -C "$1" update-ref HEAD \
        "$(git -C "$1" -c user.name=test -c user.email=test@invalid commit-tree --no-gpg-sign -m test "$tree")"
}

# A tarball has only what is committed, so the working tree is committed elsewhere, as it is now.
mkdir snapshot
git -C "$SOURCE" ls-files -z --cached --others --exclude-standard |
    while IFS= read -r -d '' name; do [ ! -f "$SOURCE/$name" ] || printf '%s\0' "$name"; done |
    tar -C "$SOURCE" --null -T - -cf - | tar -C snapshot -xf -
commit_folder snapshot

# Optimising and VkFFT are slow, and the main build has done both with these same files.
options=(--buildtype=plain -Dvkfft=disabled -Dmpi=disabled -Dexamples=false -Dtests=disabled)
meson setup for-dist snapshot "${options[@]}"
meson dist -C for-dist --no-tests --formats gztar
tar -xf for-dist/meson-dist/evcl-*.tar.gz
unpacked=$(echo "$scratch"/evcl-*)
diff -r --exclude=.git snapshot "$unpacked"
rm -rf snapshot for-dist

status=0
SOURCE=$unpacked "$unpacked/tests/packaging/check_sources.sh" "$1" || status=$?
[ $status = 77 ] || fail "in the tarball, this check ends with $status instead of being skipped"

case $1 in
subproject)
    commit_folder "$unpacked"
    cp -R "$SOURCE/tests/packaging/consumers/meson" consumer
    cp ./*.c consumer
    mkdir consumer/subprojects
    printf '%s\n' '[wrap-git]' "url = file://$unpacked" "revision = $(git -C "$unpacked" branch --show-current)" \
        '[provide]' 'dependency_names = evcl, evcl-mpi' >consumer/subprojects/evcl.wrap
    meson setup build consumer --buildtype=plain --force-fallback-for=evcl -Devcl:vkfft=disabled -Devcl:mpi="$MPI"
    ninja -C build
    check_programs build
    ;;
installed)
    meson setup build "$unpacked" --prefix="$scratch/installed" "${options[@]}" -Dlibzip=disabled -Djansson=disabled
    meson install -C build --quiet
    MPI=disabled
    use_installation "$scratch/installed"
    build_with_pkg_config programs
    check_programs programs
    expect_refusal "lacks libzip" "$prefix/bin/evcl" eval 'x = 1' -o x=x.npz
    expect_refusal "lacks Jansson" "$prefix/bin/evcl" eval 'x = 1' -o x=x.safetensors
    expect_refusal "lacks libzip" "$prefix/bin/evcl" info "$SOURCE/tests/fuzz/corpus/npz/stored"
    expect_refusal "lacks Jansson" "$prefix/bin/evcl" info "$SOURCE/tests/fuzz/corpus/safetensors/two-tensors"
    ;;
*)
    fail "usage: check_sources.sh subproject|installed"
    ;;
esac

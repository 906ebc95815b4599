#!/usr/bin/env bash
# Builds evcl anew from its sources, and uses it: check_sources.sh subproject|tarball
set -euo pipefail
source "$(dirname "$0")/outside.sh"

[ -e "$SOURCE/.git" ] || { echo "this is no git checkout"; exit 77; }
# A git hook that runs the tests would point git at the real repository.
mapfile -t repository_variables < <(git rev-parse --local-env-vars)
unset "${repository_variables[@]}"

# A repository with one commit of the working tree as it is now, since both ways only see what is committed.
git init --quiet snapshot
git -C "$SOURCE" ls-files -z --cached --others --exclude-standard |
    while IFS= read -r -d '' name; do [ ! -f "$SOURCE/$name" ] || printf '%s\0' "$name"; done |
    tar -C "$SOURCE" --null -T - -cf - | tar -C snapshot -xf -
git -C snapshot add --all --force
commit=$(git -C snapshot -c user.name=test -c user.email=test@invalid commit-tree --no-gpg-sign -m snapshot \
    "$(git -C snapshot write-tree)")
git -C snapshot update-ref HEAD "$commit"

# The main build has compiled these same files with optimisation and with VkFFT, both of which are slow.
case $1 in
subproject)
    cp -R "$SOURCE/tests/packaging/consumers/meson" consumer
    cp quickstart.c consumer
    mkdir consumer/subprojects
    printf '%s\n' '[wrap-git]' "url = file://$scratch/snapshot" "revision = $commit" \
        '[provide]' 'dependency_names = evcl, evcl-mpi' >consumer/subprojects/evcl.wrap
    meson setup build consumer --buildtype=plain --force-fallback-for=evcl -Devcl:vkfft=disabled
    ninja -C build
    check_programs build
    ;;
tarball)
    options=(--buildtype=plain -Dvkfft=disabled -Dexamples=false -Dtests=disabled)
    meson setup for-dist snapshot "${options[@]}"
    meson dist -C for-dist --no-tests --formats gztar
    tar -xf for-dist/meson-dist/evcl-*.tar.gz
    unpacked=$(echo "$scratch"/evcl-*)
    diff -r --exclude=.git snapshot "$unpacked"
    rm -rf snapshot for-dist

    meson setup build "$unpacked" --prefix="$scratch/installed" "${options[@]}"
    meson install -C build --quiet
    use_installation "$scratch/installed"
    build_with_pkg_config programs evcl quickstart.c
    check_programs programs

    status=0
    SOURCE=$unpacked "$unpacked/tests/packaging/check_sources.sh" tarball || status=$?
    [ $status = 77 ] || fail "in the tarball, this check ends with $status instead of being skipped"
    ;;
*)
    fail "usage: check_sources.sh subproject|tarball"
    ;;
esac

#!/usr/bin/env bash
# Fails if the library calls an OpenCL function or an allocator that the layer does not wrap.
# usage: check_reach.sh STATIC_LIBRARY -Wl,--wrap=NAME...
set -euo pipefail

called=$(nm --undefined-only "$1" | grep -oE '\b(cl[A-Z]\w+|\w*alloc|\w*memalign|strn?dup|v?asprintf|getline)$' |
    grep -v '^ev[ci]' | sort -u)
shift
missed=$(comm -23 <(echo "$called") <(printf '%s\n' "${@##*=}" | sort -u))
[ -z "$missed" ] || { echo "tests/faults has no wrapper for: $missed" >&2 && exit 1; }

#!/usr/bin/env bash
# Runs the example data_parallel, whose path is given. One rank goes first, so that four do not compile the same.
set -euo pipefail
for ranks in 1 4; do
    printed=$("$(dirname "$0")/mpirun.sh" -n $ranks "$1")
    echo "$printed"
    [[ $printed == *"on $ranks ranks"*"all ranks agree" ]]
done

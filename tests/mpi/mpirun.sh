#!/usr/bin/env bash
# mpirun with the arguments given, for any number of ranks and on this machine alone.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
# Else mpirun starts the OpenCL loader, and the Khronos one cuts the list of drivers that the ranks inherit.
export HWLOC_COMPONENTS=-opencl
if [ -n "${LSAN_OPTIONS:-}" ]; then # only the slow unwinder gets out of Open MPI's plug-ins
    LSAN_OPTIONS+=:fast_unwind_on_malloc=0:suppressions=$(dirname "$0")/../sanitizers/leaks-mpi.txt
fi
exec mpirun --oversubscribe --bind-to none "$@"

# shellcheck shell=bash
# AMD's and Intel's compilers, and Intel's GPU driver, from Debian's packages. They are only unpacked, so that other
# tests do not see the driver. Source it after setup.sh.

RUNTIMES=${EVCL_RUNTIMES:-$PWD/build-runtimes}
export EVCL_INTEL_GPU=$RUNTIMES/intel-gpu
export EVCL_AMD_LIBRARIES=$RUNTIMES/amd/usr/lib/x86_64-linux-gnu/amdgcn/bitcode

# unpack_packages FOLDER PACKAGE...
unpack_packages() {
    local folder=$1 package
    [ ! -f "$folder/unpacked" ] || return 0
    apt-cache show "$2" >/dev/null 2>&1 || update_package_lists
    mkdir -p "$folder"
    (cd "$folder" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "${@:2}") || return
    for package in "$folder"/*.deb; do
        dpkg -x "$package" "$folder" || return
    done
    touch "$folder/unpacked"
}

get_intel_gpu_driver() {
    install_packages libclang-cpp14 &&
        unpack_packages "$EVCL_INTEL_GPU" intel-opencl-icd libigc1 libigdfcl1 libigdgmm12 libopencl-clang14 libllvmspirvlib14 &&
        echo "$EVCL_INTEL_GPU/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so" >"$EVCL_INTEL_GPU/intel.icd"
}

# The libraries are older than RDNA 3, which has all that they ask of RDNA 2.
get_amd_compiler() {
    install_packages clang-15 && unpack_packages "$RUNTIMES/amd" rocm-device-libs &&
        ln -sf oclc_isa_version_1030.bc "$EVCL_AMD_LIBRARIES/oclc_isa_version_1100.bc"
}

# with_intel_gpu FAMILY COMMAND...: the driver builds and accepts everything, but runs no kernel.
with_intel_gpu() {
    local arc=()
    [ "$1" != dg2 ] || arc=(HardwareInfoOverride=8x4x16 OverrideRevision=8 ForceDeviceId=56a0)
    env OCL_ICD_VENDORS="$EVCL_INTEL_GPU" LD_LIBRARY_PATH="$EVCL_INTEL_GPU/usr/lib/x86_64-linux-gnu" NEOReadDebugKeys=1 \
        SetCommandStreamReceiver=1 UseAubStream=0 AUBDumpCaptureFileName=/dev/null ProductFamilyOverride="$1" "${arc[@]}" \
        "${@:2}"
}

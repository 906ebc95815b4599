# shellcheck shell=bash
# Builds for Windows with MinGW-w64, and runs that under Wine, which passes OpenCL calls to this machine's driver.
# It needs Debian. For scripts that have read setup.sh.

MINGW=x86_64-w64-mingw32
MINGW_PACKAGE=gcc-mingw-w64-x86-64-win32
WINDOWS_ROOT=${EVCL_RUNTIMES:-$PWD/build-runtimes}/windows
WINDOWS_OPTIONS=(-std=c11 -D_XOPEN_SOURCE=700 -Iinclude -Ilib -isystem "$WINDOWS_ROOT/include")

# These headers suit any system, but /usr/include as a whole does not.
link_portable_headers() {
    mkdir -p "$WINDOWS_ROOT/include" "$WINDOWS_ROOT/lib"
    ln -sft "$WINDOWS_ROOT/include" /usr/include/{CL,dlpack,vkFFT.h}
}

# What an SDK's OpenCL.lib is: the names that OpenCL.dll exports.
make_opencl_import_library() {
    { echo EXPORTS && sed -n 's/^\(cl[A-Za-z0-9]*\)(.*/\1/p' /usr/include/CL/cl.h; } >"$WINDOWS_ROOT/lib/OpenCL.def"
    "$MINGW-dlltool" -d "$WINDOWS_ROOT/lib/OpenCL.def" -D OpenCL.dll -l "$WINDOWS_ROOT/lib/libOpenCL.a"
}

# Through lists of its own, so that the system's stay as they are.
fetch_debian_sources() {
    local options=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
        -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p lists/partial
    # shellcheck disable=SC2016 # apt's own variables
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >sources.list
    apt-get "${options[@]}" update && apt-get "${options[@]}" source "$@"
}

# build_dependency NAME CMAKE_OPTION...
build_dependency() {
    cmake -S "$1"-*/ -B "build-$1" -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER="$MINGW-gcc" \
        -DCMAKE_FIND_ROOT_PATH="/usr/$MINGW" -DCMAKE_INSTALL_PREFIX="$WINDOWS_ROOT" -DCMAKE_BUILD_TYPE=Release \
        "${@:2}" && cmake --build "build-$1" --target install
}

build_windows_dependencies() {
    mkdir -p "$WINDOWS_ROOT/sources" && cd "$WINDOWS_ROOT/sources" && fetch_debian_sources cmocka jansson libzip &&
        build_dependency cmocka -DWITH_EXAMPLES=OFF &&
        build_dependency jansson -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF -DJANSSON_{WITHOUT_TESTS,BUILD_SHARED_LIBS}=ON &&
        build_dependency libzip -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF \
            -DENABLE_{BZIP2,LZMA,ZSTD,GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO}=OFF
}

prepare_windows_build() {
    install_packages "$MINGW_PACKAGE" libz-mingw-w64-dev wine wine64 dpkg-dev clang lld &&
        link_portable_headers && make_opencl_import_library || return
    if [ ! -f "$WINDOWS_ROOT/lib/pkgconfig/libzip.pc" ]; then
        echo "Building cmocka, Jansson and libzip for Windows, with a log in $WINDOWS_ROOT/log.txt"
        (build_windows_dependencies) >"$WINDOWS_ROOT/log.txt" 2>&1 || return
    fi
    # Meson puts MinGW's folders first in PATH, where PoCL would find the wrong linker for its kernels.
    printf '#!/bin/bash\nPATH=%q exec wine "$@"\n' "$PATH" >"$WINDOWS_ROOT/wine.sh" && chmod +x "$WINDOWS_ROOT/wine.sh"
    cat >"$WINDOWS_ROOT/cross.ini" <<END
[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'

[binaries]
c = '$MINGW-gcc'
ar = '$MINGW-ar'
strip = '$MINGW-strip'
windres = '$MINGW-windres'
pkgconfig = 'pkg-config'
exe_wrapper = '$WINDOWS_ROOT/wine.sh'

[properties]
pkg_config_libdir = ['$WINDOWS_ROOT/lib/pkgconfig', '/usr/$MINGW/lib/pkgconfig']

[built-in options]
c_args = ['-isystem', '$WINDOWS_ROOT/include']
c_link_args = ['-L$WINDOWS_ROOT/lib']
END
}

# Wine gets a folder of its own, and stays away from the display and the network.
use_wine() {
    export WINEPREFIX=$WINDOWS_ROOT/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d'
    WINEPATH="$WINDOWS_ROOT/bin;/usr/$MINGW/lib;$(dirname "$("$MINGW-gcc" -print-libgcc-file-name)")"
    export WINEPATH DISPLAY='' LC_ALL=C.UTF-8
    [ -d "$WINEPREFIX" ] || wineboot --init
}

# ci/lint leaves these out, since they need the headers of Windows.
lint_windows_sources() {
    install_llvm_tool clang-tidy &&
        "$(llvm_tool clang-tidy)" --quiet lib/base/windows/*.c tools/os/windows.c -- --target="$MINGW" "${WINDOWS_OPTIONS[@]}" \
            -Xclang -analyzer-config -Xclang max-nodes=20000
}

# The command and the examples, against NumPy. The tests' support also loads the library of build/.
test_windows_programs() {
    ninja -C build-windows || return
    EVCL_BUILD=$PWD/build-windows EVCL_LIBRARY=$PWD/build/lib/libevcl.so WINEPATH="$PWD/build-windows/lib;$WINEPATH" \
        PYTHONPATH=tests/windows:tests/numpy "$PYTHON_ENV/bin/python" -B -m unittest -v test_command test_programs test_examples
}

"""AMD's and Intel's compilers, and what they say about a kernel. ci/vendors.sh sets the variables that name them."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple


class Facts(NamedTuple):
    width: int  # of a sub-group
    group: int
    largest_group: int  # that the driver would launch
    local_bytes: int
    spilled: int  # bytes for each work-item, of registers and of arrays that did not fit in them
    barriers: int | None = None


class BuildError(Exception):
    """With the compiler's log."""


def build(command, source, wanted="out", **settings):
    """The contents of the last file that matches `wanted`, among those that the command makes of "in.cl"."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.cl").write_text(source)
        done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
        if done.returncode:
            raise BuildError(f"exit status {done.returncode}\n{done.stdout[:2000]}{done.stderr[:2000]}")
        return max(Path(folder).glob(wanted)).read_text(errors="replace")


def number(text, name, default=None):
    found = re.search(rf"\b{name}: +(\d+)", text)
    if not found and default is None:
        raise BuildError(f"the compiler does not state {name}")
    return int(found[1]) if found else default


def for_amd(device, source, options):
    clang = {"gfx90a": "clang-15", "gfx1100": "clang-19"}[device]  # 15 only gives RDNA 3 half of its registers
    command = [clang, "-target", "amdgcn-amd-amdhsa", f"-mcpu={device}", "-O3", "-S"]
    command += [f"--rocm-device-lib-path={os.environ['EVCL_AMD_LIBRARIES']}", *options.split(), "-o", "out", "in.cl"]
    assembly = build(command, source)
    group = number(assembly, "max_flat_workgroup_size")
    return Facts(
        width=number(assembly, "wavefront_size"),
        group=group,
        largest_group=1024,
        local_bytes=number(assembly, "group_segment_fixed_size"),
        spilled=number(assembly, "private_segment_fixed_size"),
        barriers=assembly.count("\ts_barrier"),
    )


def for_intel(device, source, options):
    target, threads = {"tgllp": ("tgllp", 64), "dg2": ("dg2-g10", 128)}[device]  # that a work-group can have
    root = Path(os.environ["EVCL_INTEL_GPU"])
    libraries = {"LD_LIBRARY_PATH": str(root / "usr/lib/x86_64-linux-gnu")}
    if device == "dg2":  # as its driver does, and this release of ocloc does not
        options += " -Dcl_intel_subgroup_matrix_multiply_accumulate"
    command = [root / "usr/bin/ocloc", "compile", "-file", "in.cl", "-device", target, "--format", "zebin"]
    command += ["-options", options, "-output", "out", "-output_no_suffix"]
    binary = build(command, source, **libraries)
    notes = binary[binary.index("execution_env:") :].split("\0")[0]
    width = number(notes, "simd_size")
    x, y, z = map(int, re.search(r"required_work_group_size: \[ (\d+), (\d+), (\d+)", notes).groups())
    for_thread, for_item = (
        sum(map(int, re.findall(rf"type: +{kind}\n +usage: +\w+\n +size: +(\d+)", notes)))
        for kind in ("scratch", "global")
    )
    if for_item:  # which may have been set aside for arrays that got registers later on
        code = build(command, source, "*_codegen*.ll", IGC_ShaderDumpEnable="1", IGC_DumpToCurrentDir="1", **libraries)
        for_item *= code.count("%privateBase") > 1
    return Facts(
        width=width,
        group=x * y * z,
        largest_group=min(1024, width * threads * 128 // number(notes, "grf_count")),
        local_bytes=number(notes, "slm_size", 0),
        spilled=for_thread // width + for_item,
    )


# By the names of posing.c.
COMPILERS = {"gfx90a": for_amd, "gfx1100": for_amd, "tgllp": for_intel, "dg2": for_intel}

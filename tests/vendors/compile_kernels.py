"""Compiles the kernels that evcl generates for AMD's and Intel's GPUs with their compilers. ci/vendors runs it.

evcl plans each program for a driver that poses as the device's and runs nothing. A kernel fails if it does not build,
if the device would refuse its local memory or its work-groups, or if it is hot and spills.
"""

import argparse
import ctypes as c
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compilers import COMPILERS, BuildError
from programs import PROGRAMS

ROOT = Path(__file__).resolve().parents[2]
LOCAL_BYTES = 64 << 10

# It brings in the idle driver. Both must come before OpenCL's own library.
POSING = c.CDLL(f"{os.environ['EVCL_BUILD']}/tests/vendors/libposing.so", c.RTLD_GLOBAL)
os.environ.update(EVCL_CACHE_SIZE="0", EVCL_STAGING="0", EVCL_SCHEDULE="gpu", EVCL_DEVICE="0")
sys.path.append(str(ROOT / "tests/numpy"))

import binding  # noqa: E402
import expressions  # noqa: E402
import support  # noqa: E402

# Kernels for CPUs, for NVIDIA, and for devices whose work-groups are too small for VkFFT.
FOR_OTHERS = re.compile(
    r"cpu|attention_lone|ranks/bisect|fft/lines|small_cg"
    r"|attention_(units|join)|correlation_mma|scan_once|dense/register_"
    r"|fft/pass"
)


def kind_of(source):
    """The file that has the kernel function."""
    before = source.rpartition("void evcl_kernel(")[0]
    return re.findall(r'#line 1 "clsrc/(.*)"', before)[-1] if before else "VkFFT"


def answer_of_probe(source):
    if kind_of(source) == "group/sub_group_probe.cl":
        return int(re.search(r"#define GROUP (\d+)", source)[1])
    if kind_of(source) != "product/probe.cl":
        return 0
    rows, columns = (int(re.search(rf"#define TILE_{side} (\d+)", source)[1]) for side in ("ROWS", "COLUMNS"))
    return rows * columns


def plan(program, dtype):
    device = support.device()
    operands = [device.run("empty", binding.dtype_code(dtype), binding.shape(program.shape)) for _ in "xy"]
    device.arrays.append(result := binding.Array())
    names = [expressions.Binding(name, None, operand) for name, operand in zip((b"x", b"y"), operands, strict=True)]
    POSING.answer_counts(c.c_int64(program.count))
    try:
        expressions.evaluate(program.text, [*names, expressions.Binding(b"z", c.pointer(result))])
    finally:
        device.free_all()


def generate(name, programs, quick):
    """The source, options, program and dtype of each kernel that a context on that device builds."""
    kernels, built = [], []

    @c.CFUNCTYPE(c.c_uint32, c.c_char_p, c.c_char_p)
    def watch(source, options):
        built.append((source.decode(), options.decode()))
        return answer_of_probe(source.decode())

    POSING.pose_as(name.encode())
    POSING.watch_builds(watch)
    support.device.cache_clear()
    for program in programs:
        for dtype in program.dtypes.split()[: 1 if quick else None]:
            if support.device().has(dtype):
                plan(program, dtype)
                kernels += [(*each, program, dtype) for each in built]
                built.clear()
    binding.call("context_destroy", None, support.device().context)
    POSING.watch_builds(None)
    return kernels


def judge(device, source, options, hot):
    """A line of facts, and what is wrong."""
    try:
        facts = COMPILERS[device](device, source, options)
    except BuildError as log:
        return "", [f"does not build:\n{log}"]
    faults = {
        "takes too much local memory": facts.local_bytes > LOCAL_BYTES,
        f"may only have groups of {facts.largest_group}": facts.group > facts.largest_group,
        "spills": hot and facts.spilled,
    }
    line = f"width {facts.width:2}, group {facts.group:4}, local {facts.local_bytes:5}, spilled {facts.spilled:4}"
    line += "" if facts.barriers is None else f", barriers {facts.barriers:2}"
    return line, [fault for fault, found in faults.items() if found]


def check(device, kernels, options):
    """The number of kernels that fail."""
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = [pool.submit(judge, device, source, flags, program.hot) for source, flags, program, _ in kernels]
        for index, ((source, _, program, dtype), verdict) in enumerate(zip(kernels, verdicts, strict=True)):
            line, faults = verdict.result()
            failures += bool(faults)
            if options.keep:
                (options.keep / f"{device}-{index}.cl").write_text(source)
            if faults or options.verbose:
                print(f"{device} {index:3} {kind_of(source):28} {line}  {dtype} {program.text[-50:]}", flush=True)
            for fault in faults:
                print(f"    FAILED: it {fault}")
    print(f"{device}: {len(kernels) - failures} of {len(kernels)} kernels passed")
    return failures


def unreached(kernels):
    files = (path for path in (ROOT / "clsrc").rglob("*.cl") if "void evcl_kernel(" in path.read_text())
    kinds = {path.relative_to(ROOT / "clsrc").as_posix() for path in files}
    return sorted(kind for kind in kinds - {kind_of(kernel[0]) for kernel in kernels} if not FOR_OTHERS.search(kind))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", help=f"among {', '.join(COMPILERS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="only a sample")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only kernels whose file or program matches")
    parser.add_argument("--verbose", action="store_true", help="a line for each kernel")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the sources")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if not set(options.devices) <= set(COMPILERS):
        parser.error(f"the devices are {', '.join(COMPILERS)}")
    programs = [program for program in PROGRAMS if program.quick or not options.quick]
    failures, everything = 0, []
    for device in options.devices or COMPILERS:
        kernels = generate(device, programs, options.quick)
        everything += kernels
        chosen = [each for each in kernels if re.search(options.only, f"{kind_of(each[0])} {each[3]} {each[2].text}")]
        failures += check(device, chosen, options) if chosen else 1
    missed = [] if options.quick or options.devices else unreached(everything)
    if missed:
        print("FAILED: no program in programs.py reaches", ", ".join(missed))
    return 1 if failures or missed else 0


if __name__ == "__main__":
    sys.exit(main())

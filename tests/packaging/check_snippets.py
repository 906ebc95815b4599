"""Compiles and runs the C in the README and the docs: check_snippets.py SOURCE LIBRARY MPI_LIBRARY COMPILER...

A snippet without main() runs in the tutorial's frame, whose queue must end up without an error.
One that includes <evcl/mpi.h> is a whole program, and runs on two ranks, unless MPI_LIBRARY is "none".
"""

import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

PLACE = "    /* the snippet goes here */\n"


def snippets_of(page):
    return re.findall(r"^```c\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def for_mpi(root, mpi_library):
    """The flags and the launcher of a snippet that uses libevcl-mpi, or None if there is no such library."""
    if mpi_library == "none":
        return None
    path = Path(mpi_library).resolve()
    flags = subprocess.check_output(["mpicc", "-show"], text=True).split()[1:]
    return [*flags, path, f"-Wl,-rpath,{path.parent}"], [root / "tests/mpi/mpirun.sh", "-n", "2"]


def check_worked_example(root, library, compiler):
    """The architecture's snippets are parts of the library, and only have to compile."""
    snippets = snippets_of(root / "docs/architecture.md")
    folders = [f"-I{folder}" for folder in (root / "include", root / "lib", library.parent)]
    command = [*compiler, "-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *folders, "-x", "c", "-"]
    subprocess.run(command, input="".join(["#include <evcl/evcl.h>\n", *snippets]), text=True, check=True)


def main(root, library, mpi_library, compiler):
    check_worked_example(root, library, compiler)
    (frame,) = (snippet for snippet in snippets_of(root / "docs/tutorial.md") if PLACE in snippet)
    checked = 0
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        for snippet in snippets_of(page):
            print(page.name, snippet.splitlines()[0], flush=True)
            if page.name == "architecture.md":
                continue
            extras = for_mpi(root, mpi_library) if "<evcl/mpi.h>" in snippet else ([], [])
            if extras is None:
                continue
            libraries, launcher = extras
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder) / "snippet.c"
                source.write_text(
                    snippet if "int main(" in snippet else frame.replace(PLACE, textwrap.indent(snippet, "    "))
                )
                flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{root}/include", f"-Wl,-rpath,{library.parent}"]
                command = [*compiler, *flags, source, *libraries, library, "-lOpenCL", "-lm"]
                subprocess.run(command, cwd=folder, check=True)
                printed = subprocess.check_output([*launcher, "./a.out"], cwd=folder, text=True)
            promised = re.findall(r"/\* prints (.*?) \*/", snippet)
            assert printed.splitlines() == promised, f"it printed {printed!r}, but its comments say {promised}"
            checked += 1
    assert checked > 0, "no snippets were found"


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3], sys.argv[4:])

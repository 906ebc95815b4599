"""Compiles and runs the C in the README and the docs: check_snippets.py SOURCE_FOLDER LIBRARY COMPILER...

A snippet without main() runs with a context `ctx` and a queue `q`, which must end up without an error.
One that includes <evcl/mpi.h> is a whole program, and runs on two ranks if libevcl-mpi was built.
"""

import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

FRAME = """
#include <evcl/evcl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    evcl_context *ctx;
    evcl_queue *q;
    if (evcl_context_create(&ctx, NULL) != EVCL_OK || evcl_queue_create(&q, ctx, NULL) != EVCL_OK)
        return puts(evcl_message(NULL)), 1;
    SNIPPET
    if (evcl_finish(q) != EVCL_OK)
        return puts(evcl_message(q)), 1;
    evcl_context_destroy(ctx);
}
"""


def for_mpi(root, library):
    """The flags and the launcher of a snippet that uses libevcl-mpi, or None if there is no such library."""
    folder = library.parent / "mpi"
    if not (folder / "libevcl-mpi.so").exists():
        return None
    flags = subprocess.check_output(["mpicc", "-show"], text=True).split()[1:]
    return [*flags, f"-L{folder}", f"-Wl,-rpath,{folder}", "-levcl-mpi"], [root / "tests/mpi/mpirun.sh", "-n", "2"]


def check_worked_example(root, library, compiler):
    """The architecture's snippets are parts of the library, and only have to compile."""
    snippets = re.findall(r"^```c\n(.*?)^```", (root / "docs/architecture.md").read_text(), re.DOTALL | re.MULTILINE)
    folders = [f"-I{folder}" for folder in (root / "include", root / "lib", library.parent)]
    command = [*compiler, "-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *folders, "-x", "c", "-"]
    subprocess.run(command, input="".join(["#include <evcl/evcl.h>\n", *snippets]), text=True, check=True)


def main(root, library, compiler):
    check_worked_example(root, library, compiler)
    checked = 0
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        for snippet in re.findall(r"^```c\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
            print(page.name, snippet.splitlines()[0], flush=True)
            if page.name == "architecture.md":
                continue
            extras = for_mpi(root, library) if "<evcl/mpi.h>" in snippet else ([], [])
            if extras is None:
                continue
            libraries, launcher = extras
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder) / "snippet.c"
                source.write_text(
                    snippet
                    if "int main(" in snippet
                    else FRAME.replace("    SNIPPET", textwrap.indent(snippet, "    "))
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
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])

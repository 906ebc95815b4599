"""Compiles and runs the C in the README and the docs: check_snippets.py SOURCE_FOLDER LIBRARY COMPILER...

A snippet without main() runs with a context `ctx` and a queue `q`, which must end up without an error.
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


def main(root, library, compiler):
    checked = 0
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        for snippet in re.findall(r"^```c\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
            print(page.name, snippet.splitlines()[0], flush=True)
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder) / "snippet.c"
                source.write_text(
                    snippet
                    if "int main(" in snippet
                    else FRAME.replace("    SNIPPET", textwrap.indent(snippet, "    "))
                )
                flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{root}/include", f"-Wl,-rpath,{library.parent}"]
                subprocess.run([*compiler, *flags, source, library, "-lOpenCL", "-lm"], cwd=folder, check=True)
                printed = subprocess.run(["./a.out"], cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
            promised = re.findall(r"/\* prints (.*?) \*/", snippet)
            assert printed.splitlines() == promised, f"it printed {printed!r}, but its comments say {promised}"
            checked += 1
    assert checked > 0, "no snippets were found"


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])

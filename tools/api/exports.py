"""Writes the list of what the Windows DLL exports, which is what the headers declare: exports.py OUTPUT DEPFILE"""

import sys
from pathlib import Path

from headers import headers_of, read_declarations


def main(output: str, depfile: str) -> None:
    headers = headers_of("evcl")
    functions = sorted(item.function for item in read_declarations(headers) if item.function)
    Path(output).write_text("".join(f"{line}\n" for line in ["EXPORTS", *functions]), encoding="utf-8")
    read = " ".join(path.as_posix().replace(" ", "\\ ") for path in headers)
    Path(depfile).write_text(f"{output}: {read}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Lists the exports of the Windows DLL, which are what the headers declare: exports.py OUTPUT DEPFILE DLL"""

import sys
from pathlib import Path

from headers import headers_of, read_declarations


def main(output: str, depfile: str, dll: str) -> None:
    headers = headers_of("evcl")
    functions = sorted(item.function for item in read_declarations(headers) if item.function)
    lines = [f"LIBRARY {dll}", "EXPORTS", *functions]
    Path(output).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    read = " ".join(path.as_posix().replace(" ", "\\ ") for path in headers)
    Path(depfile).write_text(f"{output}: {read}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

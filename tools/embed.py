#!/usr/bin/env python3
"""Embeds the OpenCL sources in a C file: embed.py OUTPUT TABLE_NAME FOLDER/FILE.cl ..."""

import sys
from pathlib import Path

BYTES_PER_LINE = 32


def byte_array(name: str, data: bytes) -> str:
    """Numbers, not a string literal, since C compilers may limit those to 4095 characters."""
    lines = (
        ",".join(map(str, data[start : start + BYTES_PER_LINE])) + "," for start in range(0, len(data), BYTES_PER_LINE)
    )
    return f"static const unsigned char {name}[] = {{\n" + "\n".join(lines) + "0};\n"


def main(output: Path, table: str, sources: list[Path]) -> None:
    parts = ['/* Written by tools/embed.py. */\n#include "base/embedded.h"\n']
    parts += [byte_array(f"file{i}", path.read_bytes()) for i, path in enumerate(sources)]
    parts.append(f"const evi_embedded_file {table}[] = {{\n")
    parts += [f'{{"{path.parent.name}/{path.name}", file{i}}},\n' for i, path in enumerate(sources)]
    parts.append("{0, 0}};\n")
    output.write_text("".join(parts), encoding="ascii")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], [Path(argument) for argument in sys.argv[3:]])

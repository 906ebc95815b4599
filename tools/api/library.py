#!/usr/bin/env python3
"""Embeds the functions of lib/lang/library/ in a C file: library.py OUTPUT FILE.py ...

A function has its own name, or those of a decorator @named(...). @extends(names, words) makes it an extension, as
lib/lang/library.h describes.
"""

import ast
import copy
import json
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Function:
    names: str
    extends_for: str | None
    parameters: str
    source: str

    def row(self) -> str:
        fields = (self.names, self.extends_for, self.parameters, self.source)
        return "{" + ", ".join("NULL" if field is None else json.dumps(field) for field in fields) + "},\n"


def read(definition: ast.FunctionDef, lines: list[str]) -> Function:
    strings = [
        ast.literal_eval(argument)
        for decorator in definition.decorator_list
        if isinstance(decorator, ast.Call)
        for argument in decorator.args
    ]
    extends_for = strings[1] if len(strings) > 1 else None
    shown = copy.copy(definition.args)
    shown.args = shown.args[1:] if extends_for else shown.args
    body = definition.body
    skipped = range(body[0].lineno, body[1].lineno) if ast.get_docstring(definition) else range(0)
    numbers = range(definition.lineno, (definition.end_lineno or 0) + 1)
    source = "".join(lines[number - 1] for number in numbers if number not in skipped)
    return Function(strings[0] if strings else definition.name, extends_for, ast.unparse(shown), source)


def main(output: Path, sources: list[Path]) -> None:
    functions = []
    for path in sources:
        text = path.read_text(encoding="ascii")
        lines = text.splitlines(keepends=True)
        functions += [read(node, lines) for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    words = {(name.split(".")[-1], i) for i, function in enumerate(functions) for name in function.names.split("|")}
    output.write_text(
        '/* Written by tools/api/library.py. */\n#include "lang/library.h"\n\n'
        "const evi_library_function evi_library[] = {\n"
        + "".join(function.row() for function in functions)
        + "{0}};\n\nconst evi_library_word evi_library_words[] = {\n"
        + "".join(f'{{"{word}", evi_library + {i}}},\n' for word, i in sorted(words))
        + f"}};\nconst size_t evi_library_word_count = {len(words)};\n",
        encoding="ascii",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])

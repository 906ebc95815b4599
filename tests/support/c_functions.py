"""Writes the table `c_functions` of examples.h: c_functions.py OUTPUT.c OPERATIONS.h"""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/api"))

from entries import FIELDS, function_of, places

code, rows = ['#include "support/examples.h"\n#include "operations.h"\n'], []
for name in re.findall(r"evi_operation_(\w+);", Path(sys.argv[2]).read_text()):
    if function := function_of(name):
        placed = places(function).items()
        values = [FIELDS[function.arguments[given]][2].format(f"r->{place}") for given, place in placed]
        arguments = ", ".join(["queue", *values, *(["r->params"] if function.params else []), "wait_for"])
        parameters = "evcl_queue *queue, const evi_request *r, const evcl_wait_list *wait_for"
        code.append(f"static evcl_event call_{name}({parameters})")
        code.append(f"{{\n    return evcl_{name}({arguments});\n}}\n")
        rows.append(f'{{&evi_operation_{name}, "evcl_{name}", sizeof({function.params or "size_t"}), call_{name}}},')
Path(sys.argv[1]).write_text("\n".join([*code, "const c_function c_functions[] = {", *rows, "{0}};\n"]))

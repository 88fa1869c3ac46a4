"""model_members.py MODEL_H: prints MEMBER(path) for each switch and figure of esc_model, for without_rule.c."""
import re
import sys
from pathlib import Path


def members(structs, struct):
    for declaration in structs[struct].split(";")[:-1]:
        if "*" in declaration:  # the name, the language and the layout are not rules
            continue
        kind, *names = declaration.replace(",", " ").split()
        for name in names:
            yield from [f"{name}.{inner}" for inner in members(structs, kind)] if kind in structs else [name]


header = re.sub(r"/\*.*?\*/", "", Path(sys.argv[1]).read_text(), flags=re.S)
bodies = {name: body for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", header, re.S)}
print("\n".join(f"MEMBER({path})" for path in members(bodies, "esc_model")))

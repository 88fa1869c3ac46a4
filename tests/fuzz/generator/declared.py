"""The text of vm.var and vm.typed. A declared type may be narrower than the values that it is given."""
WRITTEN = {"Int": "{integer}", "Bit": "i64", "Float": "{float}", "Maybe": "Node", "Text": "vm.string",
           **{name: name for name in ("Node", "Vec", "Slot", "Ints", "Nodes", "Slots", "Shape", "Step", "Pet")}}


def variable(type, value):
    return f"vm.var({WRITTEN[type]}, {value})"


def signature(parameters, result, owner=None):
    """The arguments of vm.typed that come before the function. `owner` is the type of a method's `self`."""
    written = [owner] * bool(owner) + [WRITTEN[type] for type in parameters]
    return f"{{ {', '.join(written)} }}, {WRITTEN[result]}"

"""The structure of a model's parameters as JSON, so that a stored run gives θ back without JAX.

A node is ["array", shape], or a kind with its keys and children. Containers other than lists and
tuples come back as dictionaries.
"""

from typing import Any

import numpy as np


def rebuilt(node: list, w: np.ndarray) -> tuple[Any, np.ndarray]:
    """The parameters that the node describes, from the front of w; and the rest of w."""
    kind, content = node
    if kind == "array":
        size = int(np.prod(content))
        return w[:size].reshape(content), w[size:]
    children = {}
    for key, child in content:
        children[key], w = rebuilt(child, w)
    sequence = {"list": list, "tuple": tuple}.get(kind)
    return None if kind == "NoneType" else sequence(children.values()) if sequence else children, w

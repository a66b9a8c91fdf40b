"""Prints one line of JSON for each circuit whose name matches the argument, a regular expression.

A line holds the MLIR that Concrete prints and some tests, each with the Python function's answer
and that of Concrete's own simulation.
"""

import json
import re
import sys

import numpy as np
from circuits import CIRCUITS

TESTS_PER_CIRCUIT = 12


def as_lists(values):
    return [np.asarray(v).tolist() for v in (values if isinstance(values, tuple) else (values,))]


def export(circuit):
    # Failures are made rare enough that a difference is Concrete's lowering, not its noise.
    compiled = circuit.compile(fhe_simulation=True, fhe_execution=False, global_p_error=1e-9)
    tests = [
        {
            "inputs": as_lists(inputs),
            "outputs": circuit.expected(inputs),
            "concrete": as_lists(compiled.simulate(*inputs)),
        }
        for inputs in circuit.inputset()[:TESTS_PER_CIRCUIT]
    ]
    lookups = compiled.programmable_bootstrap_count
    return {"name": circuit.name, "mlir": compiled.mlir, "bootstraps": lookups, "tests": tests}


if __name__ == "__main__":
    pattern = sys.argv[1] if len(sys.argv) > 1 else ""
    for each in CIRCUITS:
        if re.search(pattern, each.name):
            print(json.dumps(export(each)), flush=True)

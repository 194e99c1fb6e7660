"""Settings of the interpreter that suit prover3d's own processes. As a library, it leaves them alone."""

import gc
import os


def tune_interpreter() -> None:
    """Call it before the heavy imports."""
    # Our matrices are tiny, and more threads would only take cores from Lean.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules and indexes are many objects that all stay, and by default each 700 start a collection.
    gc.set_threshold(50_000)

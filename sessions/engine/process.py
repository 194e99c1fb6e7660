"""Starting the engine's process. This module imports little, so that the start can come first."""

import subprocess
import sys
import tempfile


class EngineProcess:
    """It ends when its input closes, so it cannot outlive this process."""

    def __init__(self) -> None:
        self.output = tempfile.TemporaryFile()  # noqa: SIM115
        # -P: a `core` or `numpy.py` in the user's folder must not be imported.
        # A session of its own keeps the terminal, and Ctrl-C in an editor, away from it.
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-m", "prover3d.sessions.engine.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.output,
            start_new_session=True,
        )

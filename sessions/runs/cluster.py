"""Runners as actors on a Ray cluster. A node with a GPU holds one copy of each model for them all."""

import itertools
import logging
import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from prover3d.core.errors import Prover3DError
from prover3d.core.extras import needs_extra
from prover3d.core.settings import Settings
from prover3d.sessions.runs.jobs import Fatal, Job, Lost, Reply
from prover3d.sessions.runs.sharing import Host, Loader, borrow, load_for_gpu

_PATIENCE = 30.0


class RayPool:
    """Each actor reserves the CPUs of one search. One that dies is replaced once the cluster has room."""

    def __init__(
        self,
        address: str,
        settings: Settings,
        size: int | None,
        tell: Callable[[str], None],
        load: Loader = load_for_gpu,
    ) -> None:
        self._ray = ray = _connect(address)
        self._settings, self._tell, self._load = settings, tell, load
        self._actor = ray.remote(num_cpus=settings.workers)(_RemoteRunner)
        self._numbers = itertools.count()
        self._actors: dict[int, Any] = {}
        self._nodes: dict[int, str] = {}
        """Of the runners that have started."""
        self._calls: dict[Any, int] = {}
        self._hosts: dict[str, Any] = {}
        self._complain_at = time.monotonic() + _PATIENCE
        cpus = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        for _ in range(size or max(sum(count // settings.workers for count in cpus), 1)):
            self._hire()

    def idle(self) -> list[int]:
        busy = set(self._calls.values())
        return [runner for runner in self._nodes if runner not in busy]

    def submit(self, runner: int, job: Job) -> None:
        self._calls[self._actors[runner].work.remote(job, self._host(self._nodes[runner]))] = runner

    def wait(self, timeout: float) -> list[tuple[int, Reply]]:
        if self._nodes:
            self._complain_at = time.monotonic() + _PATIENCE
        elif time.monotonic() > self._complain_at:
            self._complain_at += 20 * _PATIENCE
            cpus = self._settings.workers
            wanted = "a free CPU" if cpus == 1 else f"a node with {cpus} free CPUs (--workers)"
            self._tell(f"Waiting for {wanted} on the Ray cluster.")
        ready, _ = self._ray.wait(list(self._calls), timeout=timeout)
        replies = [(self._calls[call], self._receive(call)) for call in ready]
        return [(runner, reply) for runner, reply in replies if reply]

    def close(self) -> None:
        for actor in filter(None, [*self._actors.values(), *self._hosts.values()]):
            self._ray.kill(actor)
        self._ray.shutdown()

    def _hire(self) -> None:
        runner = next(self._numbers)
        self._actors[runner] = self._actor.remote(self._settings, Path.cwd())
        self._calls[self._actors[runner].node.remote()] = runner

    def _receive(self, call: Any) -> Reply | None:
        runner = self._calls.pop(call)
        try:
            answer: str | Reply = self._ray.get(call)
        except self._ray.exceptions.RayError as error:
            if runner not in self._nodes and getattr(error, "actor_init_failed", False):
                return Fatal(f"A Ray runner cannot start. Every node needs this prover3d installed.\n{error}")
            self._ray.kill(self._actors.pop(runner))
            self._hire()
            last = str(error).strip().rpartition("\n")[2]
            return Lost(f"Ray says: {last}") if self._nodes.pop(runner, None) else None
        if isinstance(answer, str):
            self._nodes[runner] = answer
            return None
        return answer

    def _host(self, node: str) -> Any:
        if node not in self._hosts:
            self._hosts[node] = None
            gpu = any(one["NodeID"] == node and one["Resources"].get("GPU") for one in self._ray.nodes())
            if gpu and self._settings.device != "cpu":
                here = self._ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=False)
                host = self._ray.remote(
                    num_cpus=0, scheduling_strategy=here, max_restarts=-1, max_task_retries=2
                )(_RemoteHost)
                self._hosts[node] = host.remote(self._settings, Path.cwd(), self._load)
        return self._hosts[node]


def _connect(address: str) -> Any:
    host, _, port = address.rpartition(":")
    if address != "auto":
        if not (host and port.isdecimal() and int(port) < 65536) or "/" in host:
            raise Prover3DError(f"--ray {address} is no address. Give the head's HOST:PORT, or auto.")
        try:  # Ray itself would keep trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except OSError as error:
            raise Prover3DError(
                f"No Ray cluster answers at {address}: {error}. Start one with 'ray start'."
            ) from None
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if host in ("127.0.0.1", "localhost", "[::1]"):
        # Else Ray swaps the address for an outside one, which it finds by routing to a public server.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    with needs_extra("ray", "--ray"):
        import ray
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise Prover3DError(f"Cannot join the Ray cluster at {address} from this machine: {error}") from None
    finally:
        signal.signal(signal.SIGTERM, on_sigterm)
    return ray


def _enter(folder: Path) -> None:
    """Relative paths in the settings mean what they do to the user, on a node that has the same folder."""
    with suppress(OSError):
        os.chdir(folder)


class _RemoteRunner:
    def __init__(self, settings: Settings, folder: Path) -> None:
        _enter(folder)
        self._settings = settings
        self._runner: Any = None

    def node(self) -> str:
        import ray

        return str(ray.get_runtime_context().get_node_id())

    def work(self, job: Job, host: Any) -> Reply:
        from prover3d.sessions.runs.job_runner import JobRunner

        if self._runner is None:
            try:
                model, generator = borrow(host) if host else (None, None)
            except Prover3DError as error:
                return Fatal(str(error))
            self._runner = JobRunner(self._settings, model=model, generator=generator)
        reply: Reply = self._runner.work(job)
        return reply


class _RemoteHost(Host):
    def __init__(self, settings: Settings, folder: Path, load: Loader) -> None:
        _enter(folder)
        super().__init__(settings, load)

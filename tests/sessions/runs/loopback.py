"""One node of a Ray cluster that talks to loopback only. Run it in a session of its own.

    python loopback.py TEMP_DIR CPUS GPUS [HEAD_ADDRESS]

It prints the cluster's address, and lives until its standard input closes. `ray start` will not do:
even with usage reporting and the dashboard off, it starts a process that probes cloud metadata servers.
"""

import os
import signal
import sys

os.environ |= {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Else Ray finds its own address by routing to a public one.
}

from ray._private.node import Node
from ray._private.parameter import RayParams


class QuietNode(Node):
    def start_api_server(self, **_):
        pass


def main(temp, cpus, gpus, head=None):
    assert "start_api_server" in vars(Node)
    quick = {
        "health_check_initial_delay_ms": 0,
        "health_check_period_ms": 500,
        "enable_worker_prestart": False,
    }
    parameters = RayParams(
        node_ip_address="127.0.0.1",
        gcs_address=head,
        num_cpus=int(cpus),
        num_gpus=int(gpus),
        object_store_memory=80 * 2**20,
        temp_dir=temp,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        node_manager_port=0,
        min_worker_port=0,
        max_worker_port=0,
        dashboard_agent_listen_port=0,
        _system_config=None if head else quick,
    )
    node = QuietNode(parameters, head=head is None, shutdown_at_exit=False, spawn_reaper=False)
    print(node.gcs_address, flush=True)
    sys.stdin.read()
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])

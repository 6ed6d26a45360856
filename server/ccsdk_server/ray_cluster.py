"""Joins a Ray cluster, or starts a private one."""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ccsdk.errors import CcsdkError
from ccsdk.remote.wire import is_loopback
from ccsdk.support.cache import cache_folder
from ccsdk.support.machine import usable_cores

LOCAL = "local"


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Call this before Ray is imported."""
    with ExitStack() as stack:
        options = {}
        if address == LOCAL:
            _make_private(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ccsdk-ray-"))))
            options = {"include_dashboard": False, "num_cpus": usable_cores(), "object_store_memory": 2**30}
        import ray

        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, ValueError) as error:
            raise CcsdkError(f"cannot join the Ray cluster at {address!r}: {error}") from error
        stack.callback(ray.shutdown)
        yield


def _make_private(home: Path) -> None:
    """Whoever can reach a Ray cluster can run code in it, so this one is on loopback, behind a token of its own."""
    # Without this file in its home, Ray asks the cloud providers' metadata addresses where it is, statistics or not.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(
        CCSDK_CACHE=str(cache_folder()),
        PYTHONUSERBASE=site.getuserbase(),
        HOME=str(home),
        USERPROFILE=str(home),
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Despite its name, this is what binds it to loopback on any system.
        RAY_AUTH_MODE="token",
        RAY_AUTH_TOKEN=secrets.token_hex(32),
        RAY_USAGE_STATS_ENABLED="0",
    )


def keep_replica_on_loopback() -> None:
    """Ray Serve opens a port of its own for each replica on every interface, even in a cluster that is on loopback.

    It has no setting for that. Call this in the replica's constructor, which runs before the port is opened.
    """
    import ray
    from ray.serve._private import replica

    if is_loopback(ray.util.get_node_ip_address()):
        add_port = replica.add_port_to_grpc_server
        replica.add_port_to_grpc_server = lambda server, address: add_port(server, "127.0.0.1:0")

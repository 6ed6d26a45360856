"""Serve the models over gRPC.

It listens on this machine only. Any other --host needs --token-file, --client-ca or --no-auth.

examples:
  ccsdk serve --port 50051
  ccsdk serve --host 0.0.0.0 --tls-cert server.pem --tls-key server.key --token-file tokens --workers 4
"""

import argparse
from pathlib import Path

from ccsdk.cli.options import add_engine_options
from ccsdk.extras import require


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=50051, help="0 picks a free one (default: %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add_engine_options(parser)
    parser.add_argument(
        "--style",
        dest="style_files",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also offer this .ccstyle, under its file's name; may be repeated",
    )

    access = parser.add_argument_group("access")
    access.add_argument("--tls-cert", type=Path, metavar="PEM", help="the server's certificate chain")
    access.add_argument("--tls-key", type=Path, metavar="PEM", help="its private key")
    access.add_argument(
        "--client-ca", type=Path, metavar="PEM", help="mutual TLS: admit only clients that this CA signed"
    )
    access.add_argument(
        "--token-file", type=Path, metavar="FILE", help="bearer tokens, one a line; CCSDK_TOKEN adds one"
    )
    access.add_argument("--no-auth", action="store_true", help="let anyone who can reach --host use the server")

    scale = parser.add_argument_group("operation")
    scale.add_argument(
        "--workers", type=int, default=1, metavar="N", help="processes, or with --ray replicas (default: 1)"
    )
    scale.add_argument(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="run on Ray Serve: a cluster's address, or none for a private one",
    )
    scale.add_argument(
        "--max-calls",
        type=int,
        default=64,
        metavar="N",
        help="calls that a worker holds before it refuses more (default: %(default)s)",
    )
    scale.add_argument(
        "--grace",
        type=float,
        default=20,
        metavar="SECONDS",
        help="how long calls get to finish on stopping (default: %(default)s)",
    )
    scale.add_argument("--metrics-port", type=int, metavar="PORT", help="serve Prometheus metrics here (default: none)")
    scale.add_argument(
        "--metrics-host", default="127.0.0.1", metavar="HOST", help="they need no token (default: %(default)s)"
    )
    scale.add_argument("--log-calls", action="store_true", help="log a line for each call")


def run(arguments: argparse.Namespace) -> None:
    require("ccsdk serve", "server", ["grpc", "grpc_health", "grpc_reflection", "prometheus_client"])
    if arguments.ray:
        require("ccsdk serve --ray", "ray", ["ray", "fastapi"])
    from ccsdk_server.launch import launch
    from ccsdk_server.settings import Settings

    launch(Settings(**{name: value for name, value in vars(arguments).items() if name != "run"}))

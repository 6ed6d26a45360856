"""Serve the models over gRPC, and HTTP.

It listens on this machine only. Any other --host needs --token-file, --client-ca or --no-auth.

examples:
  ccsdk serve --port 50051 --http-port 8080
  ccsdk serve --host 0.0.0.0 --tls-cert server.pem --tls-key server.key --token-file tokens
"""

import argparse
from pathlib import Path

from ccsdk.cli.options import add_engine_options
from ccsdk.remote.server_options import ServerOptions
from ccsdk.support.extras import require
from ccsdk.support.options import add_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ServerOptions)
    add_engine_options(parser)
    offer = "also offer this .ccstyle, under its file's name; may be repeated"
    parser.add_argument(
        "--style", dest="style_files", type=Path, action="append", default=[], metavar="FILE", help=offer
    )
    allow = "let this site's pages use the HTTP port, as https://example.org; may be repeated"
    parser.add_argument("--allow-origin", dest="origins", action="append", default=[], metavar="ORIGIN", help=allow)
    on_ray = "run on Ray Serve: a cluster's address, or none for a private one"
    parser.add_argument("--ray", nargs="?", const="local", metavar="ADDRESS", help=on_ray)


def require_server(command: str, http: bool) -> None:
    for_http = ["starlette", "uvicorn", "python_multipart"] * http
    require(command, "server", ["grpc", "grpc_health", "grpc_reflection", "prometheus_client", *for_http])


def run(arguments: argparse.Namespace) -> None:
    require_server("ccsdk serve", arguments.http_port is not None)
    if arguments.ray:
        require("ccsdk serve --ray", "ray", ["ray", "fastapi"])
    from ccsdk_server.launch import launch
    from ccsdk_server.settings import Settings

    launch(Settings(**{name: value for name, value in vars(arguments).items() if name != "run"}))

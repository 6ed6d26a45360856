"""Write, read and learn your own hand in the browser. It listens on this machine only, and works offline.

examples:
  ccsdk studio
  ccsdk studio --port 9000 --no-browser
"""

import argparse
import os
import webbrowser

from ccsdk.cli.options import add_engine_options
from ccsdk.cli.serve import require_server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # The browser keeps one's work by the page's address, so the port is the same each time.
    parser.add_argument("--port", type=int, default=8770, help="0 picks a free one (default: %(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> None:
    require_server("ccsdk studio", http=True)
    from ccsdk_server.launch import launch
    from ccsdk_server.settings import Settings

    def announce(settings: Settings) -> None:
        print(
            f"The studio is at {(address := f'http://{settings.host}:{settings.http_port}/')}  Ctrl-C stops it.",
            flush=True,
        )
        if not arguments.no_browser:
            webbrowser.open(address)

    os.environ.pop("CCSDK_TOKEN", None)  # That is for other servers, and the page could not send it.
    engine = {"model_dir": arguments.model_dir, "backend": arguments.backend}
    launch(Settings(port=0, http_port=arguments.port, grace=2, workers=1, studio=True, **engine), announce)

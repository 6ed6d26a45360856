import ipaddress
import os
import subprocess
import sys

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc

import ccsdk
from ccsdk.cli import main
from ccsdk.remote.channel import open_channel
from ccsdk.remote.connection import Connection
from serving import Server


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    folder, ours, theirs = tmp_path_factory.mktemp("pems"), trustme.CA(), trustme.CA()
    ours.cert_pem.write_to_path(folder / "ca")
    for name, authority in (("server", ours), ("friend", ours), ("stranger", theirs)):
        issued = authority.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(folder / name)
        issued.private_key_pem.write_to_path(folder / f"{name}.key")
    return folder


def status(address, **settings):
    with ccsdk.connect(address, **settings) as client:
        try:
            return "OK" if client.glyphs("永") and client.styles() else ""
        except ccsdk.ServerError as error:
            return error.status


def test_it_listens_on_loopback_only(server):
    addresses = [c.laddr.ip for p in server.family() for c in p.net_connections() if c.status == "LISTEN"]
    assert len(addresses) == 1 + server.ready["workers"]
    assert all(ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback for address in addresses)


def test_tokens_over_tls(pems, tmp_path):
    (tmp_path / "tokens").write_bytes(b"\xef\xbb\xbffirst \r\n\r\nsecond\r\n")  # As Notepad saves it.
    options = ["--tls-cert", pems / "server", "--tls-key", pems / "server.key", "--token-file", tmp_path / "tokens"]
    with Server(*options, env=os.environ | {"CCSDK_TOKEN": "third"}) as server:
        tokens = ["first", "second\n", "third", "firs", "", None]
        assert [status(server.address, ca=pems / "ca", token=t) for t in tokens] == ["OK"] * 3 + ["UNAUTHENTICATED"] * 3
        assert status(server.address, token="first") == status(server.address, token="first", tls=True) == "UNAVAILABLE"
        with open_channel(Connection(server.address, ca=pems / "ca"), grpc) as channel:
            assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
    assert "first" not in "".join(server.log)


def test_mutual_tls(pems):
    with Server("--tls-cert", pems / "server", "--tls-key", pems / "server.key", "--client-ca", pems / "ca") as server:
        identities = [{"cert": pems / name, "key": pems / f"{name}.key"} for name in ("friend", "stranger")]
        assert [status(server.address, ca=pems / "ca", **who) for who in (*identities, {})] == [
            "OK",
            *["UNAVAILABLE"] * 2,
        ]


def test_a_token_does_not_leave_the_machine_in_the_clear():
    class Recorder:  # Opens nothing.
        insecure_channel, secure_channel = (lambda *_: "plain"), (lambda *_: "tls")

    cases = [("example.invalid:1", {}), ("example.invalid:1", {"tls": False}), ("[::1]:1", {}), ("localhost:1", {})]
    chosen = [open_channel(Connection(address, token="t", **more), Recorder) for address, more in cases]
    assert chosen == ["tls", "plain", "plain", "plain"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "--no-auth"),
        (["--host", "::", "--tls-cert", "server", "--tls-key", "server.key"], "--no-auth"),
        (["--host", ""], "--no-auth"),
        (["--token-file", "empty"], "must hold tokens"),
        (["--token-file", "utf-16"], "UTF-8"),
        (["--token-file", "missing"], "No such file"),
        (["--client-ca", "ca"], "needs both"),
        (["--tls-cert", "server", "--tls-key", "friend.key"], "belong together"),
        (["--port", "70000"], "port must be"),
    ],
)
def test_unsafe_or_wrong_options_are_refused_before_listening(pems, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(pems)
    monkeypatch.setattr("ccsdk_server.launch.launch", None)
    (pems / "empty").write_text("\n")
    (pems / "utf-16").write_text("token", "utf-16")
    assert main(["serve", *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_port_in_use_is_an_error(server, workers):
    command = [sys.executable, "-m", "ccsdk", "serve", "--port", server.address.split(":")[1], "--workers", workers]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, "in use" in result.stderr) == (1, True)

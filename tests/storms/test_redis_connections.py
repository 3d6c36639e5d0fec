"""Each kind of Redis that a connection may name, and a network that fails at the worst moment."""

import json
import select
import socket
import subprocess
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest
from processes import free_port, redis_server, wait_for
from support import FAILURE

from retry_ladder import RedisStore, abstain, with_budget

pytestmark = pytest.mark.services


@pytest.fixture
def point_at(monkeypatch):
    def define(port, password="dummy", login=None, **extra):
        fields = {"host": "127.0.0.1", "port": port, "login": login, "password": password, "extra": extra}
        monkeypatch.setenv("AIRFLOW_CONN_FLEET", json.dumps({"conn_type": "redis", **fields}))

    return define


def budget(calls=1, per=60):
    return with_budget(abstain, calls, per, RedisStore("fleet"))


def holds(ladder):
    return [ladder.explain(FAILURE).why for _ in range(2)][1].endswith("is spent")


def test_tls_is_on_however_the_connection_says_so(tmp_path, point_at):
    key, certificate, port = tmp_path / "key", tmp_path / "certificate", free_port()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-auth-clients", "no"]
    with redis_server(tmp_path, *tls, "--tls-key-file", key, "--tls-cert-file", certificate) as (_, plain):
        for per, word in enumerate([True, "True", 1, "1", "yes"], 60):
            point_at(port, ssl=word, ssl_ca_certs=str(certificate))
            assert holds(budget(per=per)), word
        for per, word in enumerate([False, "False", 0, None, "", "f", "disable"], 70):
            point_at(plain, ssl=word)
            assert holds(budget(per=per)), word
        point_at(port, ssl=True)
        assert "CERTIFICATE_VERIFY_FAILED" in str(budget().explain(FAILURE))


def test_a_placeholder_is_no_password_and_the_documented_rights_are_enough(tmp_path, point_at):
    with redis_server(tmp_path) as (client, port):
        rights = "~retry-ladder:* +get +set +del +time +@transaction +@connection"
        client.execute_command(f"ACL SETUSER ladder on >dummy {rights}")
        point_at(port, login="ladder")
        assert holds(budget(per=60))
        client.execute_command("ACL SETUSER default nopass")
        point_at(port, password="None")
        assert holds(budget(per=61))


def test_in_a_cluster_each_key_is_followed_to_its_node(tmp_path_factory, point_at):
    def node(bus):
        return redis_server(
            tmp_path_factory.mktemp("node"), "--cluster-enabled", "yes", "--cluster-port", bus
        )

    bus = str(free_port())
    with node(str(free_port())) as (first, port), node(bus) as (other, others_port):
        first.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 8000)
        other.execute_command("CLUSTER", "ADDSLOTSRANGE", 8001, 16383)
        first.execute_command("CLUSTER", "MEET", "127.0.0.1", others_port, bus)

        def is_up():
            return all(b"state:ok" in client.execute_command("CLUSTER", "INFO") for client in (first, other))

        wait_for(is_up, "the cluster", tmp_path_factory.getbasetemp())
        point_at(port, cluster=True)
        assert all(holds(budget(per=per)) for per in range(60, 80))
        assert min(first.dbsize(), other.dbsize()) > 0


def test_a_write_whose_reply_is_lost_is_not_made_again(tmp_path, point_at):
    class LosesTheReplyToExec(BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                other = {self.request: server, server: self.request}
                while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                    other[source].sendall(data)
                    if b"EXEC" in data:
                        server.recv(65536)
                        return

    with (
        redis_server(tmp_path) as (client, port),
        ThreadingTCPServer(("127.0.0.1", 0), LosesTheReplyToExec) as proxy,
    ):
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        point_at(proxy.server_address[1])
        trace = budget(calls=50).explain(FAILURE)
        proxy.shutdown()
        assert "skipped, ConnectionError" in str(trace)
        assert [len(json.loads(client.get(key))) for key in client.scan_iter()] == [1]

"""A real API server, etcd and scheduler on loopback, with one node whose kubelet is a thread.

with cluster(folder, lambda pod: Ending(1, "ValueError: no rows")) as kubeconfig: ...
"""

import json
import shutil
import ssl
import urllib.request
from contextlib import ExitStack, contextmanager
from functools import partial

from processes import free_port, running, wait_for

from ._kubelet import kubelet

TOKEN = "dummy-token"


@contextmanager
def cluster(folder, ending_of):
    """Yields the path of a kubeconfig. `ending_of` turns each scheduled pod's JSON into an `Ending`."""
    port, store, peers = free_port(), *(f"http://127.0.0.1:{free_port()}" for _ in range(2))
    url, kubeconfig = f"https://127.0.0.1:{port}", folder / "kubeconfig"
    certificate, key = folder / "apiserver.crt", folder / "apiserver.key"  # which the server makes itself
    (folder / "tokens.csv").write_text(f"{TOKEN},airflow,airflow,system:masters\n")
    _write_signing_key(signing := folder / "signing.key")
    kubeconfig.write_text(json.dumps(_config(url, certificate)))
    with ExitStack() as stack:

        def start(program, options):
            assert shutil.which(program), f"{program} is not on PATH: `make operators` installs it"
            stack.enter_context(running([program, *options.split()], None, folder / f"{program}.out"))

        start(
            "etcd",
            f"--data-dir={folder}/etcd --listen-client-urls={store} --advertise-client-urls={store}"
            f" --listen-peer-urls={peers} --initial-advertise-peer-urls={peers}"
            f" --initial-cluster=default={peers}",
        )
        start(
            "kube-apiserver",
            f"--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1"
            f" --secure-port={port} --cert-dir={folder} --token-auth-file={folder}/tokens.csv"
            " --endpoint-reconciler-type=none"
            f" --service-account-key-file={signing} --service-account-signing-key-file={signing}"
            f" --service-account-issuer={url} --service-cluster-ip-range=10.0.0.0/24"
            " --kubelet-preferred-address-types=InternalIP --disable-admission-plugins=TaintNodesByCondition",
        )
        api = partial(_call, url, certificate)
        # No controller manager runs to make the account.
        account = "namespaces/default/serviceaccounts", {"metadata": {"name": "default"}}
        wait_for(lambda: api("POST", *account), "the Kubernetes API", folder)
        start("kube-scheduler", f"--kubeconfig={kubeconfig} --secure-port=0 --leader-elect=false")
        stack.enter_context(kubelet(api, ending_of, certificate, key))
        yield kubeconfig


def _call(url, certificate, method, path, body=None):
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": kind, "User-Agent": "kubelet"}
    request = urllib.request.Request(
        f"{url}/api/v1/{path}", body and json.dumps(body).encode(), headers, method=method
    )
    trust = ssl.create_default_context(cafile=certificate)
    with urllib.request.urlopen(request, timeout=60, context=trust) as response:
        return json.load(response)


def _config(url, certificate):
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": str(certificate)}}],
        "users": [{"name": "test", "user": {"token": TOKEN}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }


def _write_signing_key(path):
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = rsa.generate_private_key(65537, 2048)
    path.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()))

"""A real language model that cannot call tools. It proves the protocol, not the judgement."""

import json
import os
import shutil
import subprocess
import urllib.request

import pytest
from processes import free_port, running, wait_for

from retry_ladder import DEFAULT_CATEGORIES, ClassifierRetryPolicy, LLMRetryPolicy, TaskFailure

pytestmark = pytest.mark.ollama

FAILURE = TaskFailure.of(ConnectionResetError("[Errno 104] Connection reset by peer"))


@pytest.fixture(scope="module")
def conn_id(tmp_path_factory):
    from huggingface_hub import snapshot_download

    assert shutil.which("ollama"), "ollama is not on PATH"
    home, host = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    files = ["*.json", "merges.txt", "model.safetensors"]
    snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=home / "weights", allow_patterns=files)
    (home / "Modelfile").write_text("FROM ./weights\nPARAMETER temperature 0\n")
    env = os.environ | {"HOME": str(home), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    with running(["ollama", "serve"], env, home / "ollama.out"), pytest.MonkeyPatch.context() as patch:
        wait_for(lambda: urllib.request.urlopen(f"http://{host}", timeout=10).read(), "Ollama", home)
        subprocess.run(["ollama", "create", "small"], env=env, cwd=home, check=True)
        connection = {
            "conn_type": "pydanticai",
            "host": f"http://{host}/v1",
            "extra": {"model": "ollama:small"},
        }
        patch.setenv("AIRFLOW_CONN_OLLAMA", json.dumps(connection))
        yield "ollama"


def test_the_llm_policy_gets_an_answer(conn_id):
    trace = LLMRetryPolicy(conn_id, timeout=600).explain(FAILURE)
    assert trace.outcome == "decided", str(trace)


def test_the_classifier_policy_gets_one_of_its_categories(conn_id):
    trace = ClassifierRetryPolicy(conn_id, timeout=600).explain(FAILURE)
    assert trace.outcome == "decided", str(trace)
    assert trace.decision.unwrap().category in DEFAULT_CATEGORIES

"""The package as a user gets it: built, installed into fresh environments, and run outside the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from lower_bounds import EXTRAS, REQUIREMENTS, ROOT, bounds, constraints
from packaging.version import Version
from processes import free_port

pytestmark = pytest.mark.package

PROVIDERS = [name for name, needs in EXTRAS.items() if f"pydantic-ai-slim[{name}]" in needs]

DAG_FILE = """
from datetime import timedelta

from airflow.sdk import DAG, RetryAction, RetryRule, task
from retry_ladder import (
    Decision, Nothing, Option, RedisStore, Some, TaskFailure,
    cached, default_ladder, fail_on, lift, llm, retry_on, signals, with_timeout,
)
from retry_ladder.policies import ClassifierRetryPolicy, LLMRetryPolicy
from retry_ladder.testing import assert_fails, check_policy

@lift
def conflicts(failure: TaskFailure) -> Option[Decision]:
    return Some(Decision.retry(timedelta(minutes=1))) if failure.http_status == 409 else Nothing

ladder = (
    fail_on(PermissionError)
    | conflicts
    | signals()
    | cached(with_timeout(llm("pydanticai_default"), 15), store=RedisStore("redis_default"))
    | retry_on(OSError, delay=10)
)
prebuilt = LLMRetryPolicy("llm", fallback_rules=[RetryRule(KeyError, action=RetryAction.FAIL)])

with DAG("orders", default_args={"retry_policy": default_ladder()}):

    @task(retries=5, retry_policy=ladder)
    def load() -> None: ...

    @task(retries=5, retry_policy=ClassifierRetryPolicy("decider", fallback_policy=prebuilt))
    def report() -> None: ...

    load() >> report()

def test_the_ladder() -> None:
    assert_fails(ladder, PermissionError())
    check_policy(ladder)
"""


def run(*command, cwd, code=0):
    # Any of these could lead back to the checkout.
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "MYPY", "GIT_"))
    }
    done = subprocess.run(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    assert done.returncode == code, done.stdout
    return done.stdout


def uv(*arguments, cwd):
    return run(sys.executable, "-m", "uv", "--quiet", *arguments, cwd=cwd)


def python(venv, *arguments, code=0):
    return run(venv / "bin/python", *arguments, cwd=venv.parent, code=code)


def command(venv, *arguments, code=0):
    return run(venv / "bin/retry-ladder", *arguments, cwd=venv.parent, code=code)


def install(factory, variable, *arguments):
    """A fresh environment, on the Python that the variable names or else on this one."""
    folder = factory.mktemp("user")
    uv("venv", "--python", os.environ.get(variable) or sys.executable, "venv", cwd=folder)
    uv("pip", "install", "--python", "venv", *arguments, cwd=folder)
    return folder / "venv"


def installed(venv):
    listing = uv("pip", "list", "--python", venv, "--format=json", cwd=venv)
    return {each["name"]: Version(each["version"]) for each in json.loads(listing)}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, since the checkout may be dirty or have no history."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", cwd=folder)
    run(*git, f"--work-tree={ROOT}", "add", "--all", cwd=folder)
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=Snapshot", cwd=folder)
    run(*git, "reset", "--hard", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def pins(tmp_path_factory):
    (path := tmp_path_factory.mktemp("pins") / "pins.txt").write_text(constraints())
    return path


@pytest.fixture(scope="module")
def wheel(repository, pins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = ["build", "--python", sys.executable, "--build-constraints", pins, "--out-dir", folder]
    uv(*build, "--sdist", repository, cwd=folder)
    uv(*build, "--wheel", *folder.glob("*.tar.gz"), cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def oldest(wheel, pins, tmp_path_factory):
    return install(tmp_path_factory, "OLDEST_PYTHON", "--constraints", pins, wheel)


@pytest.fixture(scope="module")
def oldest_with_extras(wheel, pins, tmp_path_factory):
    return install(tmp_path_factory, "OLDEST_PYTHON", "--constraints", pins, f"{wheel}[{','.join(EXTRAS)}]")


@pytest.fixture(scope="module")
def newest(repository, tmp_path_factory):
    return install(tmp_path_factory, "NEWEST_PYTHON", f"git+{repository.as_uri()}")


@pytest.fixture(params=["oldest", "newest"])
def venv(request):
    return request.getfixturevalue(request.param)


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel, repository):
    sources = {
        Path(folder, name).relative_to(repository).as_posix()
        for folder, _, names in os.walk(repository / "retry_ladder", followlinks=True)
        for name in names
    }
    with ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == {*sources, "retry_ladder_plugin.py"}
    assert {"retry_ladder/py.typed", "retry_ladder/_knowledge/model/weights.bin"} <= shipped
    assert "retry_ladder/_redaction/known/vocabulary.txt" in shipped


def test_each_lower_bound_is_the_version_that_runs(oldest_with_extras):
    versions, declared = installed(oldest_with_extras), bounds(REQUIREMENTS)
    assert set(declared) == {each.name for each in REQUIREMENTS}
    assert {name: versions[name] for name in declared} == {name: Version(v) for name, v in declared.items()}


def test_the_peer_is_not_installed(venv):
    assert "apache-airflow-providers-common-ai" not in installed(venv)


def test_explain_decides_with_the_built_in_model(venv):
    report = json.loads(command(venv, "explain", "--json", "VendorError: the server is busy"))
    assert report["action"] == "retry"
    assert report["reason"].startswith("classifier()")


def test_the_demo_runs(venv):
    assert "4 tasks recovered, 2 failed fast" in command(venv, "demo")


def test_a_missing_provider_or_store_names_its_extra(oldest, monkeypatch):
    address = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("AIRFLOW_CONN_FLEET", f"redis://{address}")
    model = {"conn_type": "pydanticai", "host": f"http://{address}", "password": "dummy-key"}
    monkeypatch.setenv("AIRFLOW_CONN_MODEL", json.dumps(model))
    rungs = " | ".join(f"llm('model', model_id='{name}:small')" for name in PROVIDERS)
    ladder = f"cached({rungs}, store=RedisStore('fleet'))"
    (oldest.parent / "bare.py").write_text(f"from retry_ladder import *\nladder = {ladder}")
    output = command(oldest, "explain", "--policy", "bare.py:ladder", "RuntimeError: odd")
    unnamed = {name for name in EXTRAS if f"retry-ladder[{name}]" not in output}
    assert unnamed == {"testing", "train"}


def test_the_testing_kit_and_training_name_their_extras(oldest):
    assert "retry-ladder[testing]" in python(oldest, "-c", "import retry_ladder.testing", code=1)
    assert "retry-ladder[train]" in command(oldest, "train", ".", "--output", "model.bin", code=2)


def test_each_extra_brings_what_its_feature_imports(oldest_with_extras):
    modules = [f"pydantic_ai.{part}.{name}" for part in ("models", "providers") for name in PROVIDERS]
    modules += ["redis.retry", "retry_ladder.testing", "retry_ladder._training.team"]
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    assert set(modules) <= set(python(oldest_with_extras, "-c", script).split())


def test_a_users_dag_file_passes_strict_mypy_and_its_own_test(oldest_with_extras):
    folder = oldest_with_extras.parent
    (folder / "orders.py").write_text(DAG_FILE)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", "venv/bin/python"]
    assert "Success" in run(*mypy, "orders.py", cwd=folder)
    assert "1 passed" in python(oldest_with_extras, "-m", "pytest", "orders.py")

"""PythonVirtualenvOperator, whose exception holds the real one's message and not its class."""

import os
from contextlib import contextmanager

from . import FAIL, RETRY, Case, Setup
from ._loopback import failing_site

VIRTUALENV = "PythonVirtualenvOperator"


def download(site):
    from urllib.request import urlopen

    urlopen(f"{site}/503")


def import_what_is_missing(site):
    print("Connecting with timeout=30")
    import orders_sdk  # noqa: F401


CALLABLES = {
    Case("virtualenv_unavailable", VIRTUALENV, "a download gets a 503", RETRY, "503"): download,
    Case("virtualenv_import", VIRTUALENV, "a module is missing", FAIL, "No module named"): (
        import_what_is_missing
    ),
}
CASES = list(CALLABLES)


def tasks():
    from airflow.providers.standard.operators.python import PythonVirtualenvOperator

    for case, function in CALLABLES.items():
        PythonVirtualenvOperator(
            task_id=case.name,
            python_callable=function,
            op_args=[os.environ["DOWNLOAD_SITE"]],
            system_site_packages=False,
            expect_airflow=False,
            pip_install_options=["--no-index"],
        )


@contextmanager
def serving(folder):
    with failing_site() as site:
        yield Setup(environment={"DOWNLOAD_SITE": site})

"""errno, DNS, FTP, SMTP and processes."""

import errno
import ftplib
import os
import smtplib
import socket
import subprocess
import venv
from datetime import datetime

import pytest
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import ExternalPythonOperator
from airflow.sdk import DAG
from airflow.sdk.log import mask_secret
from patience import AGES
from support import assert_read_in_every_form, category, decided, error_from, recording_model

from retry_ladder import llm, redactor, signals, truncator


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ECONNRESET", "network"),
        ("EHOSTUNREACH", "network"),
        ("EAGAIN", "transient"),
        ("ESTALE", "transient"),
        ("ENOENT", "resource"),
        ("EISDIR", "permanent"),
        ("ENOSPC", None),
        ("ENOMEM", None),
    ],
)
def test_errno(name, expected):
    number = getattr(errno, name)
    assert_read_in_every_form(OSError(number, os.strerror(number), "orders.csv"), expected)


def test_dns():
    assert_read_in_every_form(error_from(socket.getaddrinfo, "db", 1, flags=socket.AI_NUMERICHOST), "network")
    assert_read_in_every_form(
        socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution"), "network"
    )


def replying(*replies):
    def talk(connection):
        for reply in replies:
            connection.sendall(f"{reply}\r\n".encode())
            connection.recv(4096)

    return talk


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("421 Service not available", "transient"),
        ("425 Can't open data connection", "network"),
        ("530 Login incorrect.", "auth"),
        ("530 Sorry, the maximum number of clients are already connected.", None),
        ("550 Failed to open file.", "resource"),
        ("502 Command not implemented", "permanent"),
    ],
)
def test_ftp(serving, reply, expected):
    ftp = ftplib.FTP(timeout=AGES)
    ftp.connect("127.0.0.1", serving(replying("220 Hello", reply)))
    error = error_from(ftp.login, "etl", "dummy")
    assert category(error) == category(f"ftplib.{type(error).__name__}: {error}") == expected
    ftp.close()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("451 4.7.1 Greylisted", "transient"),
        ("535 Credentials rejected", "auth"),
        ("550 5.1.1 No such user", "permanent"),
        ("503 Bad sequence of commands", "permanent"),
    ],
)
def test_smtp(serving, reply, expected):
    port = serving(replying("220 Hello", "250 OK", "250 OK", reply, "250 OK"))
    smtp = smtplib.SMTP("127.0.0.1", port, "localhost", timeout=AGES)
    assert_read_in_every_form(error_from(smtp.sendmail, "a@example.com", "b@example.com", "Hi"), expected)
    smtp.close()


@pytest.mark.parametrize(
    ("command", "expected"),
    [("no-such-command", "permanent"), ("exit 75", "transient"), ("exit 1", None), ("exit 137", None)],
)
def test_exit_codes(command, expected):
    assert_read_in_every_form(error_from(subprocess.run, command, shell=True, check=True), expected)


def test_a_captured_error_stream_is_read_but_never_sent():
    command = "echo Connection reset by $((1 + 1))nd try: Broken 'pipe' >&2; exit 1"
    error = error_from(subprocess.run, command, shell=True, check=True, capture_output=True)
    model, prompts = recording_model()
    decided(llm(model=model), error)
    assert category(error) == "network"
    assert "2nd try" not in prompts[0]


def bash_error(command):
    return error_from(BashOperator(task_id="run", bash_command=command).execute, {})


@pytest.mark.parametrize(
    ("last_line", "expected"),
    [
        ("curl: (22) The requested URL returned error: 503", "transient"),
        ("ERROR 1045 (28000): No.", "auth"),
        ("ModuleNotFoundError: No module named pandas", "permanent"),
        ("Done, with 3 errors", None),
    ],
)
def test_bashs_last_line_is_read(last_line, expected):
    assert category(bash_error(f"echo 'Connection refused'; echo '{last_line}'; exit 1")) == expected


def test_bashs_last_line_reaches_a_model_only_if_asked_for_and_prepared_like_the_message():
    mask_secret("hunter2-secret")
    error = bash_error(f"echo 'the column amount is missing for hunter2-secret {'again ' * 85}now'; exit 2")
    model, prompts = recording_model()
    decided(redactor(str.upper) >> truncator(100) >> llm(model=model), error)
    decided(redactor(str.upper) >> truncator(1000) >> llm(model=model, include_output=True), error)
    assert "AMOUNT" not in prompts[0]
    assert prompts[1].endswith(f"From its output:\nTHE COLUMN AMOUNT IS MISSING FOR *** {'AGAIN ' * 85}NOW")


def test_the_class_of_an_error_in_another_python_is_recovered(tmp_path):
    def work():
        raise ConnectionResetError("gone")

    venv.create(tmp_path, symlinks=True)
    with DAG("etl", start_date=datetime(2026, 1, 1)) as dag:
        task = ExternalPythonOperator(
            task_id="run", python=f"{tmp_path}/bin/python", python_callable=work, expect_airflow=False
        )
    error = error_from(task.execute, {"dag": dag, "ti": None})
    assert "ConnectionResetError" not in str(error)
    assert decided(signals(), error).reason.startswith("network, from ConnectionResetError")

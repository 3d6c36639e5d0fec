"""Tools that talk to a server."""

import os
from functools import cache

from .. import faults
from ..cases import commands, prepare, write
from ..faults import over_bad_http, over_bad_links

SSH = "ssh -F /srv/ssh/config"


def curl():
    yield from over_bad_http("curl -fsS -m 1 $URL/v1/orders")
    yield from over_bad_http("curl -f -m 1 -o orders.json $URL/export")
    yield from commands(f"""
        permanent  curl -sS --jsn x
        permanent  curl -sS htp://api.acme.test
        permanent  curl -sS 'http://api.acme.test/?ids=[1'
        permanent  curl -sS
        permanent  curl -sS https://api.acme.test:{faults.port_of(404)}
        resource   curl -sS -T refunds.csv http://api.acme.test
        transient  curl -fsS --retry 1 http://api.acme.test:{faults.port_of(503)}
    """)


def wget():
    yield from over_bad_http("wget -t 1 -T 1 -O orders.json $URL/v1/orders")
    yield from over_bad_http("wget -nv -t 2 -T 1 -O orders.json $URL/export")
    yield from commands("""
        permanent  wget --output-dir x
        permanent  wget
        permanent  wget s3://exports/day.csv
    """)


def git():
    prepare("""
        git config --global user.name etl; git config --global user.email etl@acme.test
        git init -qb main origin; git -C origin commit -qm one --allow-empty; git clone -q origin clone
    """)
    start_sshd()
    slow = "-c http.lowSpeedLimit=1 -c http.lowSpeedTime=1"
    yield from over_bad_http(f"GIT_TERMINAL_PROMPT=0 timeout 9 git {slow} clone $URL/data/models.git")
    yield from over_bad_links(f"GIT_SSH_COMMAND='{SSH}' git clone ssh://git@$HOST:$PORT/models.git")
    yield from commands(f"""
        auth       GIT_SSH_COMMAND='{SSH}' git clone nobody@files.acme.test:models.git
        permanent  git clone origin clone
        permanent  git pull
        permanent  git pul
        permanent  git -C clone push --hard
        permanent  cp -r clone theirs; chown -R nobody theirs; git -C theirs status
        resource   git clone -b release origin other
        resource   git clone models other
        resource   git -C clone checkout release
        resource   git -C clone pull origin release
        resource   git -C clone show v2
        transient  touch clone/.git/index.lock; git -C clone add .
    """)


def pip():
    prepare("""
        python -m venv /srv/pip; mkdir -p broken; echo 'import numpyx' > broken/setup.py
        printf 'pip==1\\npip==2\\n' > both.txt; echo 'pandas=2.0' > typo.txt
    """)
    install = "PIP_CONFIG_FILE=/dev/null /srv/pip/bin/pip install --disable-pip-version-check --no-input"
    yield from over_bad_http(f"{install} --retries 1 --timeout 1 --no-index $URL/etl-1.0-py3-none-any.whl")
    yield from over_bad_links(f"{install} --retries 1 --timeout 1 -i http://localhost:$PORT/simple etl")
    yield from commands(f"""
        permanent  {install} --no-index -r typo.txt
        permanent  {install} --no-index --upgrade-all
        permanent  {install} --no-index --no-build-isolation ./broken
        permanent  {install} --no-index etl-1.0-cp27-cp27m-win32.whl
        permanent  {install} --no-index /srv/home
        permanent  {install} --no-index --user etl
        resource   {install} --no-index -r requirements.txt
    """)


def aws():
    os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_MAX_ATTEMPTS="1", AWS_DEFAULT_REGION="eu-west-1")
    keys = "AWS_ACCESS_KEY_ID=example AWS_SECRET_ACCESS_KEY=example"
    yield from over_bad_http(f"{keys} aws --endpoint-url $URL --cli-read-timeout 1 s3 sync s3://exports out")
    client = f"aws --endpoint-url http://localhost:{faults.port_of(404)}"
    yield from commands(f"""
        auth       {client} s3 ls
        auth       AWS_ACCESS_KEY_ID=example {client} s3 ls
        permanent  {client} --profile prod s3 ls
        permanent  {keys} {client} s3 copy a b
        permanent  {keys} {client} s3 cp a b
        permanent  {keys} {client} s3 ls --all
        permanent  {keys} {client} s3api get-object --bucket exports
        permanent  {keys} {client} s3 ls 's3://{{{{ bucket }}}}'
        resource   {keys} {client} s3 cp refunds.csv s3://exports
        resource   {keys} {client} s3 cp s3://exports/day.csv .
    """)


def kubernetes():
    kubectl = "kubectl --kubeconfig /dev/null --token example --request-timeout 1s"
    yield from over_bad_http(f"{kubectl} -s $URL get --raw /api/v1/namespaces/etl/pods")
    yield from over_bad_http(f"{kubectl} -s $URL get jobs")
    kubectl += f" -s http://localhost:{faults.REFUSED}"
    yield from commands(f"""
        permanent  {kubectl} get pods --every
        permanent  {kubectl} create job load
        permanent  {kubectl} --context prod get pods
        permanent  {kubectl} apply
        resource   {kubectl} apply -f job.yaml
    """)


def docker():
    yield from over_bad_http("timeout 3 docker -H ${URL/http*:\\/\\//tcp://} run --rm etl:1.4")
    client = "docker -H unix:///run/engine.sock"
    yield from commands(f"""
        network    {client} run etl
        network    {client} pull etl
        permanent  {client} run Etl:Latest
        permanent  {client} run --remove etl
        permanent  {client} run
        permanent  {client} run -it etl
        resource   {client} run --env-file prod.env etl
    """)


@cache
def start_sshd():
    write(
        "/srv/ssh/config",
        """
        BatchMode yes
        ConnectTimeout 2
        IdentityFile /srv/ssh/key
        UserKnownHostsFile /srv/ssh/known
        StrictHostKeyChecking accept-new
        """,
    )
    prepare("""
        cd /srv/ssh; mkdir /run/sshd; for key in key host other; do ssh-keygen -qt ed25519 -N '' -f $key; done
        echo "files.acme.test $(cat other.pub)" > stale; install -m 644 key open
        /usr/sbin/sshd -f /dev/null -h $PWD/host -o AuthorizedKeysFile=$PWD/key.pub -o StrictModes=no \
            -o 'Subsystem sftp internal-sftp' -o SetEnv=HOME=/srv/home -o PermitUserRC=no -o DenyUsers=nobody
    """)


def ssh():
    start_sshd()
    scp, sftp = (SSH.replace("ssh", tool, 1) for tool in ("scp", "sftp"))
    yield from over_bad_links(f"{SSH} -p $PORT $HOST ./load.sh", "files.acme.test")
    yield from over_bad_links(f"{scp} -P $PORT $HOST:day.csv .", "files.acme.test")
    yield from commands(f"""
        auth       {SSH} nobody@files.acme.test true
        auth       {scp} nobody@files.acme.test:day.csv .
        auth       ssh -F /dev/null -o BatchMode=yes -o UserKnownHostsFile=/srv/ssh/known -i /srv/ssh/open
                   -o IdentitiesOnly=yes files.acme.test true
        permanent  {SSH} -o UserKnownHostsFile=/srv/ssh/stale files.acme.test true
        permanent  {SSH} -o UserKnownHostsFile=/dev/null -o StrictHostKeyChecking=yes files.acme.test true
        permanent  {SSH} -o HostKeyAlgorithms=ssh-rsa files.acme.test true
        permanent  {SSH} -o Ciphers=aes128-cbc files.acme.test true
        permanent  {SSH} -o Retries=3 files.acme.test true
        permanent  {SSH} files.acme.test loader
        network    {SSH} files.acme.test 'echo Loading; kill -9 $PPID'
        resource   {scp} files.acme.test:/srv/landing/day.csv .
        resource   {scp} /srv/hosts files.acme.test:/srv/landing/in/
        resource   echo get /srv/landing/day.csv | {sftp} -b - files.acme.test
        permanent  echo fetch day.csv | {sftp} -b - files.acme.test
    """)


def rsync():
    start_sshd()
    yield from over_bad_links("rsync --timeout 1 rsync://$HOST:$PORT/exports .", "files.acme.test")
    yield from over_bad_links(f'rsync -e "{SSH} -p $PORT" $HOST:exports .', "files.acme.test")
    yield from commands(f"""
        auth       rsync -e '{SSH}' nobody@files.acme.test:exports .
        auth       setpriv --reuid nobody rsync /srv/hosts /srv/ssh/
        resource   rsync -av /srv/landing/ out
        resource   rsync -av /srv/hosts /srv/archive/2024/
        permanent  rsync --mirror a b
        permanent  rsync files.acme.test:a db.acme.test:b
        unclear    rsync /bin/bash /srv/full
    """)

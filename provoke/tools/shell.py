"""Bash, coreutils, archivers and jq."""

from ..cases import commands, prepare


def bash():
    prepare("""
        printf 'id,total\\n2,5\\n1,x\\n' > orders.csv; mkdir -p out/day; cp /bin/sleep tool
        printf '#!/usr/bin/python2.6\\n' > old.py; printf '#!/bin/bash\\r\\nls\\r\\n' > dos.sh
        printf '#!/usr/bin/env python2.6\\n' > env.py; printf 'set -e\\r\\ncd out\\r\\n' > dos2.sh
        printf 'echo Starting\\nif true; then\\n' > open.sh; printf 'set -o pipefail\\n' > posix.sh
        printf 'a=(1 2)\\n' > array.sh; printf 'echo Starting\\nloader --all\\n' > load.sh
        head -c 99 /dev/zero > binary; chmod +x old.py dos.sh env.py binary
        install -m 600 orders.csv private.csv; printf 'all:\\n    ls\\n' > Spaces.mk
    """)
    return commands(r"""
        permanent  dbtx run
        permanent  bash load.sh
        permanent  sh load.sh
        permanent  ./load.sh
        permanent  ./old.py
        permanent  ./env.py
        permanent  ./dos.sh
        permanent  bash dos2.sh
        permanent  ./binary
        permanent  ./out
        permanent  bash open.sh
        permanent  sh open.sh
        permanent  sh posix.sh
        permanent  sh array.sh
        permanent  echo "rows
        permanent  echo rows(1)
        permanent  for day in 1 2; echo $day; done
        permanent  echo ${run.date}
        permanent  set -u; echo $RUN_DATE
        permanent  sh -uc 'echo $BUCKET'
        permanent  : ${TARGET:?}
        permanent  echo $((08 + 1))
        permanent  echo $((1 +))
        permanent  [ $ROWS -gt 0 ]
        permanent  [ 1 = 1
        permanent  export run-date=1
        permanent  echo 1 > $TARGET
        permanent  exit soon
        permanent  ls --newest
        permanent  cp -j a b
        permanent  cp orders.csv
        permanent  rm
        permanent  cp out copy
        permanent  rm out
        permanent  mkdir out
        permanent  ln -s orders.csv private.csv
        permanent  mv orders.csv orders.csv
        permanent  cat out
        permanent  chmod 999 orders.csv
        permanent  chown loader orders.csv
        permanent  sleep soon
        permanent  sed 's/a/b' orders.csv
        permanent  sed 's/a/b/c/' orders.csv
        permanent  awk '{print $1' orders.csv
        permanent  grep -E '(' orders.csv
        permanent  cut -d, orders.csv
        permanent  find . -name
        permanent  find . -older 3
        permanent  /bin/echo $(seq 900000)
        permanent  make -f Spaces.mk
        permanent  make -f /dev/null deploy
        permanent  xargs loader < orders.csv
        resource   cat refunds.csv
        resource   cd /srv/dags/project
        resource   source /srv/venv/bin/activate
        resource   bash scripts/load.sh
        resource   sh scripts/load.sh
        resource   ./scripts/load.sh
        resource   cp in/*.csv out
        resource   mv orders.csv archive/2024/
        resource   ls /srv/landing
        resource   wc -l < refunds.csv
        resource   echo 1 > reports/day.txt
        resource   head refunds.csv
        auth       setpriv --reuid nobody cat private.csv
        auth       setpriv --reuid nobody mkdir /srv/exports
        auth       setpriv --reuid nobody rm -f orders.csv
        auth       setpriv --reuid nobody chmod 777 orders.csv
        auth       setpriv --reuid nobody sh -c 'echo 1 > orders.csv'
        auth       touch /srv/readonly/done
        data       date -d 2024-13-45
        data       date -d '{{ ds }}'
        data       [ n/a -gt 0 ]
        data       printf %d n/a
        data       base64 -d orders.csv
        data       printf '\xff' | iconv -f utf8 -t latin1
        data       sort -c orders.csv
        data       echo $((10 / 0))
        transient  ./tool 2 & sleep 0.5; cp /bin/true tool
        transient  (cd /srv/full; sleep 2) & sleep 0.5; umount /srv/full
        transient  flock job.lock sleep 2 & sleep 0.5; flock --verbose -n job.lock true
        network    echo > /dev/tcp/db.acme.test/17001
        network    echo > /dev/tcp/eu.acme.test/17001
        unclear    cp orders.csv /srv/full
        unclear    seq 9000 > /srv/full/ids
        unclear    sh -c 'kill -9 $$'; exit $?
        unclear    sh -c 'kill -SEGV $$'; exit $?
        unclear    ulimit -v 20000; head -c 90M /dev/zero | tail
        unclear    grep refund orders.csv
    """)


def archives():
    prepare("""
        seq 9000 > ids.csv; gzip -k ids.csv; tar czf ids.tgz ids.csv; python -m zipfile -c ids.zip ids.csv
        echo '<html>Sign in</html>' | tee page.gz page.zip page.xz page.bz2 page.zst page.tar
    """)
    return commands("""
        data       tar xzf page.gz
        data       tar xf page.tar
        data       gunzip page.gz
        data       unzip page.zip
        data       unxz page.xz
        data       bunzip2 page.bz2
        data       unzstd page.zst
        data       gpg --batch -d page.gz
        data       openssl x509 -in page.gz
        resource   tar xzf day.tgz
        resource   tar czf day.tgz day
        resource   tar xzf ids.tgz names.csv
        resource   gunzip day.gz
        resource   unzip day.zip
        resource   unzip ids.zip names.csv
        permanent  tar f ids.tgz
        permanent  tar czf day.tgz
        permanent  gzip ids.csv
        permanent  gzip --quick ids.csv
        unclear    head -c 900 ids.tgz | tar xz -C /srv/home
        unclear    head -c 900 ids.csv.gz | gunzip > /dev/null
        unclear    tar xzf ids.tgz -C /srv/full
    """)


def jq():
    return commands("""
        permanent  jq -n '.orders['
        permanent  jq -n 'total(1)'
        permanent  jq -n '$day'
        permanent  jq --rows . /dev/null
        resource   jq . orders.json
        data       echo '[1]' | jq .id
        data       echo '{"id": "a"}' | jq '.id + 1'
        data       echo '"n/a"' | jq tonumber
        data       echo '[{}]' | jq @csv
        data       echo "{'id': 1}" | jq .
    """)

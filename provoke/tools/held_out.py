"""Tools that are measured, and never learnt from."""

from ..cases import commands, prepare
from ..databases import against_postgres
from ..faults import over_bad_http, over_bad_links
from .clients import SSH, start_sshd


def lftp():
    start_sshd()
    settings = "set net:max-retries 1; set dns:max-retries 1; set net:timeout 1"
    settings += f"; set sftp:connect-program '{SSH}'"
    yield from over_bad_links(f'lftp -c "{settings}; open ftp://$HOST:$PORT; get day.csv"', "files.acme.test")
    yield from commands(f"""
        resource   lftp -c "{settings}; open -u root, sftp://files.acme.test; get /srv/landing/day.csv"
        auth       lftp -c "{settings}; open -u nobody, sftp://files.acme.test; get day.csv"
        permanent  lftp -c 'download day.csv'
    """)


def node():
    yield from over_bad_http("node fetch.js")
    yield from commands("""
        permanent  echo 'require("left-padx")' > job.js; node job.js
        permanent  echo 'const rows = [1, 2;' > job.js; node job.js
        permanent  echo 'console.log(rows)' > job.js; node job.js
        permanent  echo '[].flatten()' > job.js; node job.js
        permanent  echo 'import fs from "fs"' > job.cjs; node job.cjs
        permanent  node --heap job.js
        permanent  echo {} > package.json; npm --offline --no-update-notifier run export
        resource   echo 'require("fs").readFileSync("day.csv")' > job.js; node job.js
        data       echo 'JSON.parse("{id: 1}")' > job.js; node job.js
        data       echo 'new Date("n/a").toISOString()' > job.js; node job.js
    """)


def perl():
    yield from over_bad_links(
        """perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new("$ENV{HOST}:$ENV{PORT}") or die $@'"""
    )
    yield from commands("""
        permanent  perl -e 'use Text::CSVX'
        permanent  perl -e 'use strict; print $rows'
        permanent  perl -e 'load_rows()'
        permanent  perl -e 'if (1 { }'
        resource   perl -e 'open(F, "day.csv") or die "day.csv: $!"'
        data       perl -e '$rows = 0; print 1 / $rows'
    """)


def php():
    yield from against_postgres("php query.php")
    yield from commands("""
        permanent  php -r 'load_rows();'
        permanent  php -r 'new Loader();'
        permanent  php -r 'echo 1 echo 2;'
        data       php -r 'new DateTime("n/a");'
    """)


def r():
    yield from over_bad_http(
        """Rscript -e 'options(timeout = 1); download.file(Sys.getenv("URL"), "day.csv")'"""
    )
    yield from commands("""
        permanent  Rscript -e 'library(forecastx)'
        permanent  Rscript -e 'fit_model(1)'
        permanent  Rscript -e 'print(rows)'
        permanent  Rscript -e 'mean(1))'
        permanent  Rscript -e 'nchar(1, colour = 2)'
        resource   Rscript -e 'read.csv("day2.csv")'
        data       Rscript -e 'as.Date("n/a")'
        data       Rscript -e 'cars[, "total"]'
        data       Rscript -e 'data.frame(a = 1:2, b = 1:3)'
    """)


def rclone():
    copy = "rclone --config /dev/null --retries 2 --low-level-retries 1 --timeout 1s --contimeout 1s copy"
    yield from over_bad_http(f"{copy}url $URL day.csv")
    yield from commands(f"""
        permanent  {copy} archive:exports out
        permanent  {copy} --mirror a b
        resource   {copy} /srv/landing out
    """)


def redis():
    prepare("""
        redis-server --port 6379 --requirepass example --daemonize yes
        redis-server --port 6380 --busy-reply-threshold 1 --daemonize yes
        redis-server --port 6381 --replicaof localhost 17001 --replica-serve-stale-data no --daemonize yes
        sleep 2
    """)
    client = "REDISCLI_AUTH=example redis-cli -e"
    yield from over_bad_links("timeout 2 redis-cli -e -h $HOST -p $PORT get day")
    yield from commands(f"""
        auth       redis-cli -e get day
        auth       redis-cli -e auth outdated
        permanent  {client} fetch day
        permanent  {client} set day
        data       {client} set day x; {client} incr day
        data       {client} lpush day 1
        transient  redis-cli -e -p 6381 get day
        transient  redis-cli -p 6380 eval 'while true do end' 0 &> /dev/null & sleep 1;
                   redis-cli -e -p 6380 get day; code=$?;
                   redis-cli -p 6380 script kill > /dev/null; exit $code
    """)


def ruby():
    yield from over_bad_http(
        """ruby -ropen-uri -e 'URI.open(ENV["URL"], read_timeout: 1, open_timeout: 1).read'"""
    )
    yield from commands("""
        permanent  ruby -e 'require "sequelx"'
        permanent  ruby -e 'puts rows'
        permanent  ruby -e 'def load('
        permanent  ruby -e '[].first(1, 2)'
        resource   ruby -e 'File.read("day2.csv")'
        data       ruby -e 'Integer("n/a")'
        data       ruby -rdate -e 'Date.parse("n/a")'
    """)


def sqlite():
    prepare("sqlite3 shop.db 'create table orders (id int primary key); insert into orders values (1)'")
    return commands("""
        permanent  sqlite3 shop.db 'selec 1'
        permanent  sqlite3 shop.db 'create table orders (id)'
        permanent  sqlite3 shop.db 'select id from orders, orders o'
        resource   sqlite3 shop.db 'select * from refunds'
        resource   sqlite3 shop.db '.import refunds.csv orders'
        data       sqlite3 shop.db 'insert into orders values (1)'
        data       sqlite3 shop.db 'insert into orders values (1, 2)'
        data       sqlite3 /srv/hosts 'select * from orders'
        transient  sqlite3 shop.db 'begin exclusive' '.shell sleep 2' & sleep 1;
                   sqlite3 shop.db 'delete from orders'
    """)

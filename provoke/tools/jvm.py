"""Java, JDBC and Spark."""

import json
from functools import cache

from .. import faults
from ..cases import Case, commands, prepare, rows, run, write
from ..databases import STANDBY, against_mariadb, against_postgres, start_postgres
from ..faults import over_bad_http, over_bad_links

_POSTGRES_JAR = "/usr/share/java/postgresql.jar"
_JAVA = f"java -XX:TieredStopAtLevel=1 -cp classes:{_POSTGRES_JAR}:/usr/share/java/mariadb-java-client.jar"


@cache
def _compile():
    prepare("""
        javac -d classes Job.java; mkdir alone newer; cp classes/Job.class alone; cp classes/Job.class newer
        printf '\\x63' | dd of=newer/Job.class bs=1 seek=7 conv=notrunc status=none; jar cf job.jar classes
    """)


def java():
    _compile()
    yield from over_bad_http(f"{_JAVA} Job download")
    yield from over_bad_links(f"{_JAVA} Job send http://$HOST:$PORT", "api.acme.test")
    yield from commands(f"""
        permanent  {_JAVA} com.acme.Main
        permanent  {_JAVA} Job load com.mysql.cj.jdbc.Driver
        permanent  {_JAVA} Job query jdbc:oracle:thin:@db.acme.test
        permanent  {_JAVA} Job uri 's3://exports/{{{{ ds }}}}'
        permanent  {_JAVA} Job cast
        permanent  {_JAVA} Job setting RUN_DATE
        permanent  {_JAVA} Job append
        permanent  {_JAVA} Job start hadoop
        permanent  {_JAVA} Job reflect
        permanent  {_JAVA} Job export
        permanent  {_JAVA} Job
        permanent  java -cp alone Job helper
        permanent  java -cp newer Job
        permanent  java -jar job.jar
        permanent  java -jar Job.java
        permanent  java -XX:+UseConcMarkSweepGC Job
        permanent  java -Xmx4gb Job
        resource   java -jar etl.jar
        resource   {_JAVA} Job read refunds.csv
        resource   {_JAVA} Job open refunds.csv
        data       {_JAVA} Job number n/a
        data       {_JAVA} Job date 31/02/2024
        data       {_JAVA} Job read job.jar
        data       {_JAVA} Job unzip Job.java
        unclear    {_JAVA} -Xmx16m Job allocate
    """)


def jdbc():
    _compile()
    address = "$HOST:$PORT/$DATABASE"
    yield from against_postgres(f"{_JAVA} Job query jdbc:postgresql://{address}?socketTimeout=6")
    yield from against_mariadb(f"timeout 20 {_JAVA} Job query jdbc:mariadb://{address}?socketTimeout=4000")


_IN_SESSION = f"""
    permanent  sql('selec id from orders')
    permanent  sql('select id from orders where id =')
    permanent  sql('select to_cents(id) from orders')
    permanent  sql('select id, count(*) from orders')
    permanent  sql('select id from orders, orders o')
    permanent  sql('select substr() from orders')
    permanent  sql('select cast(id as money) from orders')
    permanent  sql('select row_number() over () from orders')
    permanent  sql('update orders set id = 1')
    permanent  sql('create temp view orders as select 1')
    permanent  sql("select date_format(now(), 'YYYY-ww')")
    permanent  spark.read.format('delta').load('orders.parquet')
    permanent  spark.read.format('avro').load('orders.parquet')
    permanent  spark.readStream.format('kafka').load()
    permanent  spark.read.csv('s3a://exports/day.csv')
    permanent  spark.read.csv('gs://exports/day.csv')
    permanent  spark.conf.set('spark.executor.memory', '4g')
    permanent  spark.conf.set('spark.sql.shuffle.partitions', 'many')
    permanent  orders.write.parquet('orders.parquet')
    permanent  orders.write.mode('replace').parquet('other')
    permanent  orders.write.csv('other')
    permanent  orders.withColumn('total', 1)
    permanent  orders.filter(orders.id > 0 and orders.id < 9)
    permanent  orders.to_pandas()
    permanent  udf(lambda code: __import__('geopyx'))
    permanent  udf(lambda code: rates[code])
    permanent  udf(lambda code: spark.range(1))
    permanent  jdbc(driver='com.mysql.cj.jdbc.Driver')
    permanent  jdbc('selec 1')
    resource   spark.table('sales.refunds')
    resource   sql('use sales')
    resource   spark.read.parquet('/srv/landing/day')
    resource   spark.sparkContext.textFile('/srv/landing/day')
    resource   jdbc('select * from order_lines')
    data       orders.select('discount')
    data       sql('select tags + 1 from orders')
    data       sql('select cast(code as int) from orders')
    data       sql('select id / 0 from orders')
    data       sql('select to_timestamp(code) from orders')
    data       sql('select tags[5] from orders')
    data       sql('select 2147483647 + id from orders')
    data       sql('select (select id from range(2))')
    data       orders.union(spark.range(1))
    data       spark.read.parquet('Job.java')
    data       spark.read.schema('id string').parquet('orders.parquet')
    data       spark.read.json('Job.java', schema='id int', mode='FAILFAST')
    data       spark.read.csv('Job.java', schema='id int', mode='FAILFAST')
    data       spark.createDataFrame([('a',)], 'id int')
    data       spark.createDataFrame([(1,), ('a',), ([1],)])
    data       udf(lambda code: int(code))
    auth       jdbc(password='outdated')
    auth       jdbc('select * from salaries')
    transient  jdbc('select settle()')
    transient  jdbc('select * from stock')
    transient  jdbc('select pg_terminate_backend(pg_backend_pid())')
    transient  jdbc(user='reports')
    transient  jdbc(at='db.acme.test:{STANDBY}/shop')
    transient  udf(lambda code: __import__('requests').get('http://localhost:18503').raise_for_status())
    rate_limit udf(lambda code: __import__('requests').get('http://localhost:18429').raise_for_status())
    network    udf(lambda code: __import__('requests').get('http://localhost:{faults.RESET}'))
    network    jdbc(at='db.acme.test:{faults.REFUSED}/shop')
    network    jdbc(at='db.acme.test:{faults.CLOSED}/shop')
    network    jdbc(at='db.acme.test:{faults.SILENT}/shop')
    network    jdbc(at='eu.acme.test/shop')
    network    spark.read.csv('hdfs://files.acme.test:{faults.REFUSED}/day')
    network    spark.read.csv('hdfs://files.acme.test:{faults.CLOSED}/day')
    network    spark.read.csv('hdfs://files.acme.test:{faults.RESET}/day')
    network    spark.read.csv('hdfs://eu.acme.test/day')
    unclear    udf(lambda code: __import__('os')._exit(1))
    unclear    orders.write.parquet('/srv/full/day')
"""


def spark():
    faults.start()
    start_postgres()
    labels, expressions = zip(*rows(_IN_SESSION), strict=True)
    write("faults.json", json.dumps(expressions))
    submit = "spark-submit -c spark.ui.enabled=false -c spark.sql.shuffle.partitions=1"
    session = run("", "", f"{submit} --master local[1] --driver-class-path {_POSTGRES_JAR} $JOB", JOB=_JOB)
    _, *outputs, shutdown = session.output.split("=== case\n")
    for label, expression, output in zip(labels, expressions, outputs, strict=True):
        yield Case(label, expression, int("Traceback" in output), output + shutdown)
    write(
        "count.py",
        "from pyspark.sql import SparkSession\nSparkSession.builder.getOrCreate().range(1).count()",
    )
    repository = "-c spark.jars.ivySettings=ivy.xml --packages com.acme:etl:1.0"
    write("ivy.xml", _IVY)
    yield from commands(f"""
        permanent  {submit} --master cluster count.py
        permanent  {submit} --master yarn count.py
        permanent  {submit} --deploy-mode cluster count.py
        permanent  {submit} --executors 4 count.py
        permanent  {submit} --driver-memory 100m count.py
        permanent  {submit} --class com.acme.Main {_POSTGRES_JAR}
        permanent  echo 'import etl_common' > job.py; {submit} job.py
        permanent  JAVA_HOME=/srv/jdk {submit} count.py
        resource   {submit} jobs/count.py
        network    {submit} {repository} count.py
        network    {submit} --master spark://files.acme.test:{faults.REFUSED} count.py
        network    {submit} http://files.acme.test:{faults.REFUSED}/count.py
        transient  {submit} http://files.acme.test:{faults.port_of(503)}/count.py
    """)


_JOB = "spark_faults.py faults.json"
_IVY = f"""
    <ivysettings><settings defaultResolver="own"/><resolvers>
    <ibiblio name="own" m2compatible="true" root="http://files.acme.test:{faults.REFUSED}/"/>
    </resolvers></ivysettings>
"""

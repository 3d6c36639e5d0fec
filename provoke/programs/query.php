<?php
['HOST' => $host, 'PORT' => $port, 'DATABASE' => $name, 'SQL' => $sql] = getenv();
$dsn = "pgsql:host=$host;port=$port;dbname=$name";
$db = new PDO($dsn, getenv('LOGIN'), getenv('PASSWORD'), [PDO::ATTR_TIMEOUT => 2]);
$db->query($sql);

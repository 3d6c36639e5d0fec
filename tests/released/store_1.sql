BEGIN TRANSACTION;
CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires REAL NOT NULL);
INSERT INTO "entries" VALUES('retry-ladder:1:answer:9c9f37b9a59f45dceee113f8cce70f5d','{"decision": {"should_retry": true, "delay": 10, "reason": "network: scripted", "category": "network", "confidence": null}, "obeyed": false}',4.95183373697813606273e+09);
INSERT INTO "entries" VALUES('retry-ladder:1:budget:b07bbeef75840ebabcf9807db118f7da','[1798233736.9806845]',4.95183373698074245439e+09);
INSERT INTO "entries" VALUES('retry-ladder:1:breaker:b07bbeef75840ebabcf9807db118f7da','{"errors": 1, "last": 1798233737.0815718}',4.95183733708163070687e+09);
COMMIT;

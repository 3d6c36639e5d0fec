"""A job that logs as it goes, and reports a failure in the way that $STYLE names."""

import logging
import os
import sys
import time
import traceback

logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(name)s: %(message)s")
log = logging.getLogger("etl")


def fetch():
    import requests

    response = requests.get(f"{os.environ['URL']}/v1/orders", timeout=1)
    response.raise_for_status()
    return response.json()


def query():
    import psycopg2

    names = {"host": "HOST", "port": "PORT", "user": "LOGIN", "password": "PASSWORD", "dbname": "DATABASE"}
    login = {name: os.environ[variable] for name, variable in names.items()}
    psycopg2.connect(**login, connect_timeout=2).cursor().execute(os.environ["SQL"])


def main(step, style):
    log.info("Starting with retries=3, timeout=30, on_error=fail")
    if style == "raise":
        return step()
    for attempt in (1, 2) if style == "retry" else ():
        try:
            return step()
        except Exception as error:
            log.warning("Attempt %d failed: %s. Retrying in 0.1s", attempt, error)
            time.sleep(0.1)
    try:
        return step()
    except Exception as error:
        if style == "log":
            log.exception("The export failed")
        elif style == "print":
            print(f"Error while loading orders: {error}")
        elif style == "wrap":
            traceback.print_exc()
            raise RuntimeError("The export failed") from None
        else:
            log.error("Giving up: %r", error)
    log.info("Closing connections")
    sys.exit(1)


main({"fetch": fetch, "query": query}[sys.argv[1]], os.environ["STYLE"])

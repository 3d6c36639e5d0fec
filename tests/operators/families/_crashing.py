"""A trigger that crashes. The triggerer imports it by this module's name."""

import asyncio
from importlib import import_module

from airflow.sdk import BaseOperator
from airflow.triggers.base import BaseTrigger, TriggerEvent


class Polling(BaseTrigger):
    def __init__(self, client, port):
        super().__init__()
        self.client, self.port = client, port

    def serialize(self):
        return f"{__name__}.Polling", {"client": self.client, "port": self.port}

    async def run(self):
        import_module(self.client)
        await asyncio.open_connection("127.0.0.1", self.port)
        yield TriggerEvent("connected")


class Deferring(BaseOperator):
    def __init__(self, client, port, **arguments):
        super().__init__(**arguments)
        self.client, self.port = client, port

    def execute(self, context):
        self.defer(trigger=Polling(self.client, self.port), method_name="execute")

from urllib.request import urlopen

from airflow.sdk.bases.secrets_backend import BaseSecretsBackend


class Vault(BaseSecretsBackend):
    def __init__(self, url):
        self.url = url

    def get_conn_value(self, conn_id, team_name=None):
        with urlopen(f"{self.url}/connections/{conn_id}", timeout=60) as response:
            return response.read().decode()

    def get_variable(self, key, team_name=None):
        return None

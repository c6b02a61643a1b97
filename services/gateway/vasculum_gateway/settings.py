from pydantic import SecretStr

from vasculum.settings import Settings


class GatewaySettings(Settings):
    admin_key: SecretStr | None = None
    database_url: SecretStr | None = None
    image_store_url: str | None = None
    reader_url: str = "http://127.0.0.1:8001"
    embedder_url: str = "http://127.0.0.1:8002"
    search_url: str = "http://127.0.0.1:8003"

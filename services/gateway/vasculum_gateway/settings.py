from pydantic import SecretStr, field_validator

from vasculum.settings import Settings


class GatewaySettings(Settings):
    admin_key: SecretStr | None = None
    database_url: SecretStr | None = None
    image_store_url: str | None = None
    reader_url: str = "http://127.0.0.1:8001"
    embedder_url: str = "http://127.0.0.1:8002"
    search_url: str = "http://127.0.0.1:8003"

    @field_validator("database_url")
    @classmethod
    def _is_postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        """Hosting services hand out postgres://, which SQLAlchemy does not know."""
        if not url:
            return None
        scheme, _, rest = url.get_secret_value().partition("://")
        if not rest or not scheme.startswith(("postgres", "sqlite")):
            raise ValueError("write it as postgresql://user:password@host/database")
        return SecretStr(f"postgresql://{rest}") if scheme == "postgres" else url

"""Which engines run beside the default one."""

from typing import Literal, TypeAlias

from pydantic import AnyHttpUrl, Field, PositiveFloat, PositiveInt, SecretStr

from vasculum.settings import Settings

EngineChoice: TypeAlias = Literal["merged", "ocr", "donut", "vision-language"]


class EngineSettings(Settings):
    engine: EngineChoice = "merged"
    """`merged` uses every engine that is configured. Any other gives that engine's fields alone."""

    donut_checkpoint: str | None = None
    """A folder, or a name on the Hugging Face Hub."""
    donut_keys: dict[str, str] = Field(default_factory=dict)
    """A checkpoint's own field names, each with its Darwin Core term."""
    donut_batch: PositiveInt = 32

    vlm_url: AnyHttpUrl | None = None
    vlm_model: str | None = None
    vlm_key: SecretStr | None = None
    vlm_when: Literal["doubtful", "always"] = "doubtful"
    vlm_timeout: PositiveFloat = 60
    """Seconds for all the labels of one sheet."""
    vlm_max_tokens: PositiveInt = 1024

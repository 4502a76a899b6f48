"""`matchdb.toml`: every source version in one place, and how to run."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from matchdb_assets.core.errors import MatchdbError
from matchdb_assets.core.formats import require_format

FORMAT = "matchdb-workspace/1"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Engine(Section):
    threads: int | None = Field(default=None, ge=1)
    memory_limit: str = Field(default="3GB", pattern=r"(?i)^[0-9]+(\.[0-9]+)? ?[KMGT]i?B$")


class Watch(Section):
    every_minutes: float = Field(default=60, gt=0)


class Publish(Section):
    # Where `upload` sends releases, and the address at which users read them if it is another.
    remote: str | None = None
    public_url: str | None = None
    fetch_back_cron: str = "0 6 * * *"


class Celery(Section):
    """With this section, a release's steps run on Celery workers."""

    # A `$NAME` in it is read from the environment.
    redis: str = Field(pattern=r"^(rediss?://|\$)")
    postgres: str = Field(pattern="^postgresql://")
    # A step goes to another worker once its own has been silent for this long.
    silence_seconds: float = Field(default=60, ge=1)


class Config(Section):
    is_sample: bool = False
    # A folder or URL that holds the upstream files as <host>/<path>, read in their place.
    mirror: str | None = None
    engine: Engine = Engine()
    watch: Watch = Watch()
    publish: Publish = Publish()
    celery: Celery | None = None
    # The enabled sources, each with the version to build up to ("" until it is first pinned).
    sources: dict[str, str] = {}


def read_config(path: Path) -> Config:
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        require_format(fields.pop("format", None), FORMAT, path)
        return Config.model_validate(fields)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise MatchdbError(f"{path} is not TOML in UTF-8: {error}.") from error
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
        raise MatchdbError(f"Mend {path}: {'; '.join(faults)}.") from error

"""The only place where stored strings meet the normalizer."""

from matchdb_assets import normalizer
from matchdb_assets.core.engine import scalar
from matchdb_assets.store.step import Step


def normalized_names(step: Step) -> str:
    return normalizer.names_sql(_counted(step, "name_text"))


def normalized_addresses(step: Step) -> str:
    return normalizer.addresses_sql(_counted(step, "address_text"))


def _counted(step: Step, strings: str) -> str:
    """Set the strings aside first, so that no query plan can normalize more than these."""
    count = scalar(step.con, f"CREATE TEMP TABLE to_normalize AS FROM {strings}")
    step.figures["n_normalized"] = count
    return "to_normalize"

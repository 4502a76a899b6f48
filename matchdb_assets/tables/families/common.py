"""What the tables of this folder share."""

from pathlib import Path

from matchdb_assets.tables.vocabulary import word_lists

HERE = Path(__file__).parent

# Defines is_placeholder(); reads name_compact.
PLACEHOLDERS = HERE / "placeholders.sql"
# Defines legal_names_of(); reads name.
LEGAL_NAMES = HERE / "legal_names.sql"


def word_patterns() -> dict[str, str]:
    """For each list of `words.toml`, a pattern that finds one of its words or phrases."""
    lists = word_lists(HERE / "words.toml")
    return {f"{name}_words": rf"\b(?:{'|'.join(words)})\b" for name, words in lists.items()}

"""The two pages of docs/ that follow from declarations. `make docs` writes them."""

from ideation_space_eval.publishing.docs.dictionary import data_dictionary
from ideation_space_eval.publishing.docs.settings import configuration


def pages() -> dict[str, str]:
    return {"data-dictionary.md": data_dictionary(), "configuration.md": configuration()}

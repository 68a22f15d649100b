"""Every table that is stored and published, declared in the module of its stage."""

import pkgutil
from importlib import import_module

from ideation_space_eval.tables.declaration import Table


def declared_tables() -> list[Table]:
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    tables = {value for module in modules for value in vars(module).values() if isinstance(value, Table)}
    return sorted(tables, key=lambda table: table.name)

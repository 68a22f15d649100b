"""One suite per table: the structure that its declaration states, and its invariants."""

import great_expectations as gx
import great_expectations.expectations as gxe
import pyarrow as pa

from ideation_space_eval.expectations.invariants import INVARIANTS, Invariant
from ideation_space_eval.tables.declaration import Column, Table

PROSE = ("title", "abstract", "body", "text", "raw", "problem", "method", "findings")


def invariants_of(table: Table) -> list[Invariant]:
    references = [
        Invariant(
            table.name,
            f"{column.name}_exists",
            f"Each {column.name} is a {column.references}.",
            f"""select child.rowid from {table.name} as child
                anti join {column.references.partition(".")[0]} on child."{column.name}" = {column.references}
                where child."{column.name}" is not null""",
        )
        for column in table.columns
        if column.references
    ]
    return references + [invariant for invariant in INVARIANTS if invariant.table == table.name]


def audit_query(table: Table) -> str:
    """The table as its suite sees it: a flag per invariant, since an expectation reads only one table."""
    flags = [
        f"rowid not in ({invariant.violations}) as {invariant.name}" for invariant in invariants_of(table)
    ]
    return f"select {', '.join([*map(_checked_part, table.columns), *flags])} from {table.name}"


def _checked_part(column: Column) -> str:
    """Of prose and lists, only whether they are there: a corpus's abstracts would fill the memory."""
    name = f'"{column.name}"'
    is_bulky = column.name in PROSE or pa.types.is_list(column.type)
    return f"nullif({name} is not null, false) as {name}" if is_bulky else name


def suite_of(table: Table) -> gx.ExpectationSuite:
    expectations = []
    if table.key:
        description = f"No two rows have the same {', '.join(table.key)}."
        expectations.append(
            gxe.ExpectCompoundColumnsToBeUnique(column_list=table.key, description=description)
            if len(table.key) > 1
            else gxe.ExpectColumnValuesToBeUnique(column=table.key[0], description=description)
        )
    for column in table.columns:
        name = column.name
        if not column.is_nullable:
            expectations.append(
                gxe.ExpectColumnValuesToNotBeNull(column=name, description=f"{name} is never null.")
            )
        if column.allowed:
            description = f"{name} is one of {', '.join(column.allowed)}."
            expectations.append(
                gxe.ExpectColumnValuesToBeInSet(
                    column=name, value_set=list(column.allowed), description=description
                )
            )
        if column.between:
            low, high = column.between
            description = f"{name} is at least {low}" + ("." if high is None else f" and at most {high}.")
            expectations.append(
                gxe.ExpectColumnValuesToBeBetween(
                    column=name, min_value=low, max_value=high, description=description
                )
            )
    expectations += [
        gxe.ExpectColumnValuesToBeInSet(column=invariant.name, value_set=[True], description=invariant.reason)
        for invariant in invariants_of(table)
    ]
    return gx.ExpectationSuite(name=table.name, expectations=expectations)

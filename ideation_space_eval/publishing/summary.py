"""What a run prints when it ends. It reads the database, so that it shows only what was published."""

from ideation_space_eval.publishing.connection import connect
from ideation_space_eval.publishing.formats import as_table
from ideation_space_eval.workspace.layout import Workspace


def summary(workspace: Workspace) -> str:
    with connect(workspace.database) as connection:
        rows = connection.sql("""select dataset, label_set, system, value, ci_low, ci_high, n_queries from retrieval_leaderboard
            where relation = 'any' and measure = 'recall' and k = 30 order by dataset, label_set, value desc""")
        table = as_table(rows.columns, rows.fetchall())
        return "\n".join([table, *(notice for (notice,) in connection.sql("from notices").fetchall())])

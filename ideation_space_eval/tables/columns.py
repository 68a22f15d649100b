"""Columns that mean the same in every table."""

from ideation_space_eval.tables.declaration import NUMBER, TEXT, Column

RELATIONS = ("any", "problem", "method", "findings", "problem_method", "method_findings")

DATASET = Column("dataset", TEXT, "The name of a `[submissions.*]` or `[ideas.*]` section.")
LABEL_SET = Column("label_set", TEXT, "The name of a `[labels.*]` section.")
RELATION = Column("relation", TEXT, "The respect in which two papers are compared.", allowed=RELATIONS)
SUBMISSION_ID = Column("submission_id", TEXT, "The submission.", references="submissions.submission_id")
QUERY_ID = Column("query_id", TEXT, "The id of the submission or idea.", references="queries.query_id")
DOC_ID = Column("doc_id", TEXT, "A paper of the corpus.", references="papers.paper_id")
TITLE = Column("title", TEXT, "The title, as its authors wrote it.")
ABSTRACT = Column("abstract", TEXT, "The abstract; empty where the source has none.")
CI_LOW = Column("ci_low", NUMBER, "The lower end of the 95% interval.", is_nullable=True)
CI_HIGH = Column("ci_high", NUMBER, "The upper end of the 95% interval.", is_nullable=True)

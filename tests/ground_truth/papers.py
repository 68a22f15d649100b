"""Small corpora and submissions for the tests of references and evidence."""

from datetime import date

from ideation_space_eval.ground_truth.titles import TitleIndex
from ideation_space_eval.tables.sources import PAPERS


def paper(paper_id, title, authors=None, year=2020, abstract="", **more):
    published = year and date(year, 6, 1)
    return dict(
        paper_id=paper_id, title=title, authors=authors, published=published, abstract=abstract, **more
    )


def index_of(papers):
    return TitleIndex.build([PAPERS.of(papers)])

import json
import re
import shutil
import subprocess
import sys
from datetime import date

import numpy as np
import pytest
from typer.testing import CliRunner

from ideation_space_eval import open_workspace
from ideation_space_eval.cli import app
from ideation_space_eval.config import load_config
from ideation_space_eval.encoding.roles import FACETS, paper_text
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.flows.evaluate import evaluate
from ideation_space_eval.flows.ground_truth import gather_evidence
from ideation_space_eval.flows.position import prepare_position
from ideation_space_eval.flows.rebuild_ground_truth import rebuild_ground_truth
from ideation_space_eval.novelty.position import Positioner
from ideation_space_eval.novelty.position.comparable import new_facet, novelties, remoteness
from ideation_space_eval.novelty.position.idea_file import read_idea
from ideation_space_eval.novelty.position.sentences import matching_sentences
from ideation_space_eval.novelty.position.shelf import link_to
from ideation_space_eval.novelty.position.space import IdeaEncoder, position_system
from ideation_space_eval.novelty.position.text import as_text
from ideation_space_eval.publishing.summary import last_summary
from ideation_space_eval.retrieval.search import load_views
from ideation_space_eval.tables.existence import EXISTENCE_LEADERBOARD
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.workspace.artifacts import read_all
from ideation_space_eval.workspace.build import Build, Results
from ideation_space_eval.workspace.layout import Workspace
from tests.sample import sample_rows
from tests.stand_ins.papers import paper_pdf

SUBMISSIONS = sample_rows("submissions")
TITLE, ABSTRACT = SUBMISSIONS[0]["title"], SUBMISSIONS[0]["abstract"]  # its preprint is of 2025-02-05
CORPUS = '[corpus]\nfiles = ["sample/papers.jsonl"]\n'


@pytest.fixture(scope="module")
def positioner(tour):
    return Positioner(Workspace(tour))


def add_papers(folder, papers):
    with (folder / "sample/papers.jsonl").open("a") as file:
        file.writelines(f"{json.dumps(paper)}\n" for paper in papers)


def add_rewritten_versions(folder):
    """Each submission under another title, without its first sentence, and dated after its deadline."""
    versions = (
        {"paper_id": f"v-{row['id']}", "title": "Revised", "abstract": row["abstract"].split(". ", 1)[1]}
        for row in SUBMISSIONS
    )
    add_papers(folder, (version | {"published": "2026-06-01"} for version in versions))


def prepared(folder, settings):
    """The steps that `position` needs, recorded as a run would, without the cost of publishing."""
    workspace = Workspace(folder)
    workspace.config.write_text(settings)
    config = load_config(workspace.config)
    truth = gather_evidence(workspace, config, refresh=False)
    index = prepare_position(workspace, config, truth)
    results = Results(corpus=truth.corpus, queries={}, runs={}, depth=1, position=index)
    Build(build_id="b", database_stamp=(0, 0), ground_truth=truth, results=results).save(workspace)
    return workspace


def test_a_near_identical_paper_comes_first_and_flagged(positioner):
    answer = positioner.position("Quite Another Title", ABSTRACT)
    assert [match.paper_id for match in answer.near_identical] == ["sample:135"]
    assert list(answer.closest) == ["overall", *FACETS, "problem_method", "method_findings"]
    assert all(matches[0].near_identical == "like abstract" for matches in answer.closest.values())
    assert answer.new_facet is None and all(novelty.percentile < 10 for novelty in answer.novelty.values())
    assert 0 <= answer.reviewer_percentile <= 100 and as_text(answer).count("Trust: ") == 3
    first_lines = as_text(answer).splitlines()[:2]
    assert "may exist already" in first_lines[0] and "Freehold" in first_lines[1]


def test_the_cutoff_is_the_last_day_of_prior_work(positioner):
    assert positioner.position(TITLE, ABSTRACT, date(2025, 2, 5)).near_identical
    answer = positioner.position(TITLE, ABSTRACT, "2025-02-04")
    assert not answer.near_identical and answer.closest["overall"][0].title.startswith("Pigeonhole")
    assert max(m.published for matches in answer.closest.values() for m in matches) <= answer.latest_paper
    assert answer.latest_paper <= date(2025, 2, 4) and "No near-identical paper" in as_text(answer)


def test_an_idea_gets_the_vectors_that_it_would_have_in_the_corpus(tour):
    workspace = Workspace(tour)
    results = Build.last(workspace).results
    system = position_system(results.position.system, load_config(workspace.config), tour)
    paper = results.corpus.read(PAPERS).to_pylist()[40]
    idea = IdeaEncoder(workspace, system).encode(paper_text(paper["title"], paper["abstract"]))
    for view, vectors in load_views(*(made.folder for made in results.position.views)).items():
        np.testing.assert_allclose(idea.views[view][0], vectors[40], atol=1e-4)


def test_a_facet_that_is_not_stated_is_never_called_new(positioner):
    answer = positioner.position("", "Continual learners suffer from forgetting, which remains a challenge.")
    assert answer.facets["problem"] and answer.facets["findings"] is None
    assert "findings" not in answer.novelty.keys() | answer.closest.keys()
    assert "(not stated)" in as_text(answer) and "shorter than an abstract" in as_text(answer)


def test_a_title_alone_finds_its_paper_and_thin_ground_is_admitted(positioner):
    answer = positioner.position("Coverage that survives the next task", "")
    assert [match.near_identical for match in answer.near_identical] == ["same title"]
    assert list(answer.closest) == ["overall"] and not answer.novelty
    earliest = min(row["published"] for row in sample_rows("papers"))
    text = as_text(positioner.position("\x1b[2JTitle", ABSTRACT * 6, earliest))
    assert "too few prior papers" in text and "only the start" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ((" ", "\n?"), "no words"),
        (("A", "", "2023"), "2024-10-01"),
        (("A", "", "1900-01-01"), "later day"),
        (("Caf\udce9", ""), "UTF-8"),
    ],
)
def test_mistakes_name_their_remedy(positioner, arguments, remedy):
    with pytest.raises(IdeationError, match=remedy):
        positioner.position(*arguments)


def test_percentile_is_the_share_of_comparable_papers_with_a_closer_neighbour():
    def at(*degrees):
        return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])

    vectors = at(0, 2, 20, 50, 91)  # the first four are 2, 2, 18 and 30 degrees from their nearest
    for idea, same, expected in [(40, [], (50, 50)), (90, [], (0, 0)), (90, [4], (0, 100))]:
        remote = remoteness(np.arange(4), np.arange(5), vectors, vectors @ at(idea)[0], same)
        novelty = novelties({"whole": remote}, {})["overall"]
        assert (novelty.percentile, novelty.without_near_identical) == expected


def test_a_facet_is_not_new_for_being_plainly_worded_or_brief():
    noise = np.random.default_rng(0).normal(size=(5, 1000))
    papers = 0.95 * noise[0] + 0.3 * noise[1:]  # standard scores that go together, as a paper's views do

    def answer(idea, method="word " * 40):
        remote = dict(zip(("whole", *FACETS), np.column_stack([papers, idea, idea]), strict=True))
        return new_facet(novelties(remote, dict.fromkeys(FACETS, "word " * 40) | {"method": method}))

    assert answer([2, 1.8, 1.8, 1.8]) is None
    assert answer([1, 0, 3, 1]) == "method"
    assert answer([1, 0, 3, 1], "We prune.") is None


def test_another_field_is_said_to_be_outside_the_corpus(positioner):
    answer = positioner.position("Sourdough", "Le pain de seigle lève mieux après une nuit au frais.")
    assert not answer.near_identical and any("may not cover" in note for note in answer.notes)
    assert answer.reviewer_percentile is None and not answer.novelty


def test_the_matching_sentence_shares_the_words_and_a_bare_title_has_none():
    papers = {7: "Nets\nPruning is slow. We propose to distil teachers. Accuracy rises by 3%.", 9: "Bare"}
    found = matching_sentences(papers, {"overall": "slow pruning", "method": "A teacher is distilled."})
    assert found["overall", 7] == "Pruning is slow." and found["method", 7].startswith("We propose")
    assert found["method", 9] == ""


def test_links_prefer_arxiv_then_the_doi():
    paper = {"arxiv_id": "2301.00001", "doi": "10.1/a<b", "title": "A & B"}
    assert link_to(paper) == "https://arxiv.org/abs/2301.00001"
    assert link_to(paper | {"arxiv_id": None}) == "https://doi.org/10.1/a%3Cb"
    assert link_to(paper | {"arxiv_id": None, "doi": None}).endswith("?q=A+%26+B")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"Nets\nWe prune.\nIt works.\n", ("Nets", "We prune.\nIt works.")),
        (b"\n# Nets\n\n## Abstract\n\nWe prune.", ("Nets", "We prune.")),
        (b"\xef\xbb\xbf**Title:** Nets\r\nabstract: We prune.\r\n", ("Nets", "We prune.")),
        (b"Titles Matter \nAbstract algebra helps.", ("Titles Matter", "Abstract algebra helps.")),
        (b"We prune nets and\nfind that it works.", ("", "We prune nets and\nfind that it works.")),
        (b"", ("", "")),
    ],
)
def test_a_text_file_gives_title_and_abstract(content, expected):
    assert read_idea(content, "idea.txt") == expected


@pytest.mark.parametrize("content", [b"PK\x03\x04\xff\xfe", b"%PDF-1.7 cut short"])
def test_an_unreadable_file_is_named(content):
    with pytest.raises(IdeationError, match="my idea"):
        read_idea(content, "my idea")


def test_the_command_reads_a_pdf_prints_json_and_imports_nothing_heavy(tour, positioner, tmp_path):
    expected = positioner.position(TITLE, ABSTRACT, "2025-05-15")
    (tmp_path / "idea.pdf").write_bytes(paper_pdf(TITLE, ABSTRACT, SUBMISSIONS[0]["body"], []))
    script = (
        "import sys; from ideation_space_eval.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "assert not sys.modules.keys() & {'prefect', 'great_expectations', 'torch', 'pandas', 'onnx'}"
    )
    arguments = ["position", tmp_path / "idea.pdf", "--before", "2025-05-15", "--json", "--workspace", tour]
    printed = subprocess.run([sys.executable, "-c", script, *arguments], check=True, stdout=subprocess.PIPE)
    assert json.loads(printed.stdout) == expected.model_dump(mode="json")


def test_the_command_reads_standard_input_but_not_beside_a_title(tour):
    arguments = ["position", "-", "--top", "1", "--workspace", str(tour)]
    assert "Closest method" in CliRunner().invoke(app, arguments, input=f"{TITLE}\n{ABSTRACT}").stdout
    assert "not both" in str(CliRunner().invoke(app, [*arguments, "--title", TITLE]).exception)


def test_changed_settings_or_a_missing_run_are_refused(workspace):
    with (workspace / "ideation.toml").open("a") as file:
        file.write('\n[encoder]\nquery_prefix = "query: "\n')
    with pytest.raises(IdeationError, match="not those that the corpus was encoded with"):
        Positioner(Workspace(workspace))
    shutil.rmtree(workspace / "cache")
    with pytest.raises(IdeationError, match="Run `ideation run` first"):
        Positioner(Workspace(workspace))


@pytest.mark.usefixtures("without_prefect")
def test_a_corpus_alone_is_enough(workspace):
    for systems in ("", '[retrieval]\nsystems = ["dense"]'):
        answer = Positioner(prepared(workspace, CORPUS + systems)).position(TITLE, ABSTRACT)
        assert answer.closest["method"][0].paper_id == "sample:135"


@pytest.mark.usefixtures("without_prefect")
def test_the_vectors_of_best_serve_where_nothing_else_uses_the_encoder(workspace):
    add_rewritten_versions(workspace)
    space = prepared(
        workspace,
        f'{CORPUS}[submissions.s]\nfiles = "sample/submissions.jsonl"\n'
        '[encoder]\nencoder = "never_imported:Encoder"\n[retrieval]\nsystems = ["best"]',
    )
    answer = Positioner(space).position(TITLE, ABSTRACT)
    assert answer.closest["method"][0].near_identical and "AUROC 1.00" in answer.trust["closest"]


@pytest.mark.usefixtures("without_prefect")
def test_without_vectors_nothing_is_encoded_and_no_llm_is_asked_yet_bm25_is_tested(workspace):
    add_rewritten_versions(workspace)
    space = prepared(
        workspace,
        f'{CORPUS}[submissions.s]\nfiles = "sample/submissions.jsonl"\n'
        '[ideas.i]\nfiles = "sample/ideas.csv"\n[retrieval]\nsystems = ["bm25"]\n'
        '[novelty]\nscorers = ["length", "judge"]',
    )
    assert not any(folder.name.startswith("encode") for folder in space.used)
    board = read_all(list(space.used.values()), EXISTENCE_LEADERBOARD).to_pylist()
    assert {(row["scorer"], row["auroc"]) for row in board} == {("bm25", 1), ("length", 0.5)}
    with pytest.raises(IdeationError, match='Add "facet-union"'):
        Positioner(space)


@pytest.mark.usefixtures("prefect_server")
def test_the_existence_test_is_published_and_position_outlasts_a_new_ground_truth(workspace, query):
    add_rewritten_versions(workspace)
    evaluate(str(workspace))
    add_papers(workspace, [{"paper_id": "new", "title": "New", "abstract": "", "published": "2026-07-01"}])
    rebuild_ground_truth(str(workspace))
    board = dict(query(workspace, "select scorer, auroc from existence_leaderboard where dataset = '(all)'"))
    assert board["match"] == board["bm25"] == 1 and "nearest" in board
    assert re.search(r"match +11 +1.000 \(1.000 to 1.000\)", last_summary(Workspace(workspace)))
    answer = open_workspace(workspace).position(SUBMISSIONS[4]["title"], SUBMISSIONS[4]["abstract"])
    assert answer.near_identical[0].paper_id == "v-tour-05" and "AUROC 1.00" in answer.trust["closest"]
    assert any("corpus has changed" in note for note in answer.notes)

import pytest

from ideation_space_eval.config import load_config
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.retrieval.systems import configured_systems

CORPUS = '[corpus]\nfiles = ["papers-*.csv"]\n'


def load(folder, text):
    for name in ("papers-2.csv", "papers-1.csv", "papers [final].csv"):
        (folder / name).touch()
    (folder / "ideation.toml").write_bytes(text.encode())
    return load_config(folder / "ideation.toml")


def test_paths_are_relative_to_the_file_and_may_be_patterns(tmp_path):
    config = load(
        tmp_path, '\ufeff[corpus]\r\nfiles = "papers-*.csv"\r\ncitations = ["papers [final].csv"]\r\n'
    )
    assert config.corpus.files == (tmp_path / "papers-1.csv", tmp_path / "papers-2.csv")
    assert config.corpus.citations == (tmp_path / "papers [final].csv",)


def test_two_stars_span_any_number_of_folders(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/papers-1.csv").touch()
    (tmp_path / "cache/artifacts").mkdir(parents=True)
    (tmp_path / "cache/artifacts/papers-1.csv").touch()  # the workspace's own output is no input
    files = load(tmp_path, '[corpus]\nfiles = "**/papers-1.csv"').corpus.files
    assert files == (tmp_path / "a/b/papers-1.csv", tmp_path / "papers-1.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CORPUS + "[retrieval]\nsystem = []", "retrieval: Unknown key 'system'. Did you mean 'systems'"),
        (CORPUS + "[retreival]", "Did you mean 'retrieval'"),
        (CORPUS + "[retrieval]\nk = [0]", "retrieval.k.0: .* greater than or equal to 1"),
        (CORPUS + "[labels.x]", "labels.x: Give exactly one of labeller, files"),
        ('[corpus]\nfiles = ["absent.csv"]', "corpus.files: Nothing matches 'absent.csv'"),
        (CORPUS + "[retrieval]\nk = 10", "retrieval.k: Write a list"),
        (CORPUS + '[submissions]\nfiles = "a.csv"', r"submissions.files: Write a section.*\.NAME"),
        (CORPUS + '[training]\ncutoff = "01/10/2024"', "training.cutoff: Write a day as YYYY-MM-DD"),
        ("[corpus\n", "not TOML.*line 1"),
        (CORPUS + '[retrieval]\nsystems = ["bm52"]', "Unknown system 'bm52'. Did you mean 'bm25'"),
        (CORPUS + '[retrieval]\nsystems = ["bm25:titel"]', "Did you mean 'title'"),
        (CORPUS + '[retrieval]\nsystems = ["method:title"]', "always reads title and abstract"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(IdeationError, match=message):
        configured_systems(load(tmp_path, text), tmp_path)

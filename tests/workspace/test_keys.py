"""Each thing that can change a result changes its key."""

from dataclasses import dataclass, field
from pathlib import Path

from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.encoding.spec import EncoderSpec
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, key_of
from ideation_space_eval.workspace.layout import Workspace


def test_an_artifact_counts_by_its_content_and_not_its_place():
    here, there = Path("step-1"), Path("other-2")
    assert key_of(Artifact(there, "a")) == key_of(Artifact(here, "a")) != key_of(Artifact(here, "b"))


def test_a_file_counts_by_its_bytes_and_the_suffix_that_chooses_its_reader(tmp_path):
    files = [tmp_path / name for name in ("a.csv", "b.csv", "b.tsv")]
    for file in files:
        file.write_text("x,y\tz")
    first, renamed, retyped = map(key_of, files)
    assert first == renamed != retyped


def test_a_dataclass_counts_by_the_fields_that_it_compares():
    @dataclass
    class Spec:
        revision: str
        label: str = field(compare=False)

    assert key_of(Spec("1", "old")) == key_of(Spec("1", "new")) != key_of(Spec("2", "new"))


def test_a_step_counts_by_its_name_and_its_inputs_however_they_are_passed(tmp_path, without_prefect):
    @step("Once")
    def once(out, text):
        (out.folder / "text").write_text(text)

    @step("Twice")
    def twice(out, text):
        (out.folder / "text").write_text(text * 2)

    space = Workspace(tmp_path)
    made = [once(space, "a"), once(space, text="a"), once(space, text="b"), twice(space, "a")]
    assert [(artifact.folder / "text").read_text() for artifact in made] == ["a", "a", "b", "aa"]
    assert made[0] == made[1]


def test_vectors_with_facets_and_without_are_kept_apart(tmp_path):
    spec = EncoderSpec("model", "revision", "", "", "\n")
    whole, faceted = (TextEncoder(Workspace(tmp_path), spec, "document", pools) for pools in (False, True))
    assert whole.cache.folder != faceted.cache.folder

"""Times `ideation position` with generated vectors: python benchmarks/position.py WORKSPACE FOLDER

WORKSPACE has been run, with `bm25` alone if its corpus is too large to encode. FOLDER gets
the same papers and random vectors of the default shapes, so its times are real and its answers are not.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ideation_space_eval.config import load_config
from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.encoding.pooling import VIEWS, unit
from ideation_space_eval.novelty.position import Positioner
from ideation_space_eval.novelty.position.shelf import open_shelf, write_shelf
from ideation_space_eval.novelty.position.space import IdeaEncoder, position_system, space_key
from ideation_space_eval.retrieval.lexical import LexicalIndex
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.workspace.artifacts import Output, make_artifact
from ideation_space_eval.workspace.build import Build, PositionIndex
from ideation_space_eval.workspace.layout import Workspace

SYSTEM, N_COLD, N_WARM = "facet-union", 5, 20


def generate(source: Workspace, workspace: Workspace) -> None:
    build = Build.last(source)
    assert build and build.results, f"Run `ideation run` in {source.folder} first."
    workspace.artifacts.mkdir(parents=True)
    for folder in source.artifacts.iterdir():
        (workspace.artifacts / folder.name).symlink_to(folder)
    corpus = build.results.corpus
    workspace.config.write_text(f"[corpus]\nfiles = ['{corpus.file(PAPERS)}']\n")
    system = position_system(SYSTEM, load_config(workspace.config), workspace.folder)
    shapes = IdeaEncoder(workspace, system).encode("Any text").views
    texts = input_texts(corpus.read(PAPERS, ["title", "abstract"]))

    def write_vectors(out: Output) -> None:
        for seed, view in enumerate(VIEWS):
            vectors = np.random.default_rng(seed).random((len(texts), shapes[view].size), np.float32) - 0.5
            np.save(out.folder / f"{view}.npy", unit(vectors))

    fills: dict[str, Callable[[Output], None]] = {
        "papers": lambda out: write_shelf(corpus.file(PAPERS), out.folder),
        "words": lambda out: LexicalIndex.build(texts).save(out.folder),
        "vectors": write_vectors,
    }
    papers, words, vectors = (make_artifact(workspace, workspace.artifacts / n, f) for n, f in fills.items())
    build.results.position = PositionIndex(
        system=SYSTEM,
        space=space_key(system),
        papers=papers,
        words=words,
        views=[vectors],
        existence_board=None,
    )
    build.save(workspace)


def measure(workspace: Workspace) -> None:
    """The ideas are the corpus's latest papers, so that they have the length of real abstracts."""
    build = Build.last(workspace)
    assert build and build.results and build.results.position
    ideas = open_shelf(build.results.position.papers.folder)[-N_WARM:].to_pylist()
    command = [str(Path(sys.executable).with_name("ideation")), "position", f"--workspace={workspace.folder}"]

    def cold(title: str, abstract: str) -> None:
        subprocess.run([*command, "--title", title, "--abstract", abstract], check=True, capture_output=True)

    report("New process", cold, ideas[:N_COLD], resource.RUSAGE_CHILDREN)
    print(
        f"Peak memory, with mapped files: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10} MiB"
    )
    positioner = Positioner(workspace)
    positioner.position(ideas[0]["title"], ideas[0]["abstract"])
    report("Running process", positioner.position, ideas, resource.RUSAGE_SELF)


def report(name: str, answer: Callable[[str, str], object], ideas: list[dict[str, str]], who: int) -> None:
    times = []
    for idea in ideas:
        started = np.array([time.perf_counter(), sum(resource.getrusage(who)[:2])])
        answer(idea["title"], idea["abstract"])
        times.append([time.perf_counter(), sum(resource.getrusage(who)[:2])] - started)
    wall, cpu = np.median(times, axis=0)
    print(f"{name}: {wall:.2f} s, and {cpu:.2f} s of CPU time (medians of {len(ideas)})")


if __name__ == "__main__":
    source, scratch = map(Workspace, sys.argv[1:])
    if scratch.folder.exists():
        measure(scratch)
    else:  # in a run of its own, as a child's peak memory starts from its parent's
        generate(source, scratch)
        print("The vectors are written. The same command now times the answers.")

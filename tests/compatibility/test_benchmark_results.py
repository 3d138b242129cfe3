"""A stored results file still resumes, which needs the model's fingerprint to stay the same."""

from pathlib import Path

import pandas as pd

import teachopt as to

STORED = Path(__file__).with_name("stored") / "benchmark-1.csv"
TRIANGLE = "min\n cost: a + b + c\nst\n a + b >= 1\n b + c >= 1\n a + c >= 1\nbinary\n a b c\nend\n"


def test_no_run_is_made_again_and_no_row_changes(tmp_path):
    model, results = tmp_path / "triangle.lp", tmp_path / "runs.csv"
    model.write_text(TRIANGLE)
    results.write_bytes(STORED.read_bytes())
    runs = to.benchmark({"triangle": model}, "highs", time_limit=2, results=results)
    assert runs[["status", "objective", "solve_seconds"]].to_numpy().tolist() == [
        ["optimal", 2, 0.007558]
    ]
    assert results.read_text("utf-8") == STORED.read_text("utf-8")


def test_a_new_run_joins_the_old_ones(tmp_path):
    model, results = tmp_path / "triangle.lp", tmp_path / "runs.csv"
    model.write_text(TRIANGLE)
    results.write_bytes(STORED.read_bytes().replace(b",highs,", b",highs (threads: 1),"))
    to.benchmark(
        {"triangle": model}, "highs(threads=1)", time_limit=2, results=results, seed=[0, 1]
    )
    old, new = pd.read_csv(STORED).replace("highs", "highs (threads: 1)"), pd.read_csv(results)
    assert new[old.columns].head(4).astype(old.dtypes).equals(old)
    assert (new["cpu_seconds"].isna().tolist(), new["gap"].tolist()) == (
        [True] * 4 + [False],
        [0] * 5,
    )


def test_version_2_resumes_with_its_seeds_and_settings(tmp_path):
    model, results = tmp_path / "triangle.lp", tmp_path / "runs.csv"
    model.write_text(TRIANGLE)
    results.write_bytes(stored := STORED.with_stem("benchmark-2").read_bytes())
    runs = to.benchmark(
        {"triangle": model}, "highs(threads=1)", time_limit=2, results=results, seed=[0, 1]
    )
    assert (runs["seed"].tolist(), results.read_bytes()) == ([0, 1], stored)

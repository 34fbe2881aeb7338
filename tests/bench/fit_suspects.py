#!/usr/bin/env python3
"""Fits the weights of the suspects' clues, and writes them to `weights.rs`. Needs NumPy and SciPy.

The model is a softmax over the lines of each bug, and it is fitted to put its mass on any faulty one.
The cases and their clues are those of `suspects.py`. A case may name its `project`: each project
is also scored with weights that were fitted without it.
"""

import argparse
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np  # type: ignore[import-not-found]
from real_bugs import Json
from scipy.optimize import minimize  # type: ignore[import-untyped]

SUSPECTS = Path(__file__).resolve().parents[2] / "src/diagnose/explain/suspects"
HEAD = """//! How much each clue counts. `tests/bench/fit_suspects.py` writes this file.

use super::clues::Clue;

/// Each with its weight from the recording alone, and with experiments.
pub const WEIGHTS: [(Clue, f32, f32); Clue::COUNT] = [
"""
PENALTY = 2.0
# As in `mod.rs`.
CROWDING = 0.3


@dataclass
class Bug:
    project: str
    has_experiments: bool
    clues: np.ndarray
    is_faulty: np.ndarray
    methods: np.ndarray
    statements: np.ndarray
    has_reason: np.ndarray


def names_in(file: str, pattern: str) -> list[str]:
    return re.findall(pattern, (SUSPECTS / file).read_text(), re.MULTILINE)


def load(case: Json, folder: Path, names: list[str]) -> Bug | None:
    path = folder / f"{case['id']}.json"
    dump = json.loads(path.read_text()) if path.exists() else {"lines": []}
    if not (lines := dump["lines"]):
        return None

    def is_faulty(line: Json) -> bool:
        spans = (span for span in case["faulty"] if span["first"] <= line["line"] <= span["last"])
        return any(Path(line["path"]).match(span["path"]) for span in spans)

    return Bug(
        case.get("project", ""),
        dump["hasExperiments"],
        np.array([[line["clues"].get(name, 0) for name in names] for line in lines], np.float32),
        np.array([is_faulty(line) for line in lines]),
        *(np.array([line[key] for line in lines]) for key in ("method", "statement", "hasReason")),
    )


def fit(bugs: list[Bug], is_used: np.ndarray) -> np.ndarray:
    bugs = [bug for bug in bugs if bug.is_faulty.any()]
    clues = np.vstack([bug.clues[:, is_used] for bug in bugs])
    is_faulty = np.concatenate([bug.is_faulty for bug in bugs])
    sizes = [len(bug.clues) for bug in bugs]
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (clues @ weights.astype(np.float32)).astype(float)
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
        of_all, of_faulty = (np.add.reduceat(part, starts) for part in (odds, odds * is_faulty))
        excess = odds / np.repeat(of_all, sizes) - odds * is_faulty / np.repeat(of_faulty, sizes)
        value = np.log(of_all / of_faulty).sum() + PENALTY * weights @ weights
        return value, excess.astype(np.float32) @ clues + 2 * PENALTY * weights

    weights = np.zeros(len(is_used))
    weights[is_used] = minimize(loss, weights[is_used], jac=True, method="L-BFGS-B", tol=1e-5).x
    return weights


def rank(bug: Bug, weights: np.ndarray, most: int = 5) -> int | None:
    scores = np.where(bug.has_reason, bug.clues @ weights, -np.inf)
    for position in range(1, most + 1):
        best = scores.argmax()
        if bug.is_faulty[best] and scores[best] > -np.inf:
            return position
        is_beside = bug.methods == bug.methods[best]
        scores[is_beside] -= CROWDING
        scores[is_beside & (bug.statements == bug.statements[best])] = -np.inf
    return None


def report(title: str, bugs: list[Bug], is_used: np.ndarray) -> None:
    ranks = []
    for project in sorted({bug.project for bug in bugs}):
        if others := [bug for bug in bugs if bug.project != project]:
            weights = fit(others, is_used)
            ranks += [rank(bug, weights) for bug in bugs if bug.project == project]
    print(f"{title}: of {len(ranks)} bugs, {ranks.count(1)} first and {len(ranks) - ranks.count(None)} among five")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("clues", type=Path)
    args = parser.parse_args()
    names = names_in("clues.rs", r"^    (\w+),$")
    loaded = (load(case, args.clues, names) for case in json.loads(args.cases.read_text()))
    bugs = [bug for bug in loaded if bug]
    of_experiments = names_in("experiments.rs", r"Clue::(\w+)")
    alone = (bugs, np.array([name not in of_experiments for name in names]))
    asked = ([bug for bug in bugs if bug.has_experiments], np.ones(len(names), bool))
    report("from the recording alone", *alone)
    report("with experiments", *asked)
    rows = zip(names, fit(*alone), fit(*asked), strict=True)
    text = "".join(f"    (Clue::{name}, {one:.2f}, {other:.2f}),\n" for name, one, other in rows)
    text = text.replace("-0.00", "0.00")
    (SUSPECTS / "weights.rs").write_text(f"{HEAD}{text}];\n")


if __name__ == "__main__":
    main()

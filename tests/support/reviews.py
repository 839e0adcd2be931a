"""Graphs whose false links are known, and files of verdicts on them."""

import csv
import random
from dataclasses import dataclass
from pathlib import Path

from sklearn.metrics import roc_auc_score

QUICK = ["--dim", 16, "--epochs", 40]


def write(path, rows, header="source,target,verdict"):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def link_of(row):
    return tuple(row[key] for key in ("source", "relation", "target") if key in row)


@dataclass
class Case:
    folder: Path
    fit: list
    is_true: dict
    """By link, as the audit lists them, most suspect first."""

    @property
    def model(self):
        return self.folder / "out"

    def judged(self, links):
        return [(*link, self.is_true[link]) for link in links]

    def file(self, path, links):
        typed = len(next(iter(self.is_true))) == 3
        return write(path, self.judged(links), f"source,{'relation,' * typed}target,verdict")

    def some(self, count):
        return random.Random(1).sample(sorted(self.is_true), count)

    def auc(self, rows):
        return roc_auc_score([self.is_true[link_of(row)] for row in rows], range(len(rows)))


def make_case(graphkeel, folder, header, rows, is_true, *flags):
    fit = ["fit", write(folder / "links.csv", rows, header), *QUICK, *flags]
    graphkeel(*fit, "-o", folder / "out")
    listed = map(link_of, graphkeel("audit", folder / "out").rows)
    return Case(folder, fit, {link: is_true(*link) for link in listed})


def community_pairs(count):
    """Distinct pairs within ten groups of 60, in any order."""
    pairs = [(f"n{a}", f"n{b}") for a in range(600) for b in range(a + 10, 600, 10)]
    draw = random.Random(0)
    return [pair[:: draw.choice([1, -1])] for pair in draw.sample(pairs, count)]


def two_hop_case(graphkeel, folder):
    """A sixth of the links join two friends of a friend. Nothing tells such a link from the other
    two sides of its triangle, so no list gets far above an AUC of 0.7."""
    true, draw, around, false = community_pairs(1500), random.Random(0), {}, set()
    for a, b in true:
        around.setdefault(a, []).append(b)
        around.setdefault(b, []).append(a)
    while len(false) < 300:
        a, b = draw.choices(around[draw.choice(true)[0]], k=2)
        if a < b and b not in around[a]:
            false.add((a, b))
    rows = true + sorted(false)
    return make_case(
        graphkeel, folder, "source,target", rows, lambda *ends: tuple(sorted(ends)) not in false
    )

"""The WordNet graph of the RRGE paper, as nearly as it can be made without word2vec.

A node is the first word of a noun sense, and is linked to the words of all senses above it. The
paper keeps the words that word2vec knows; this keeps those that are single words, and gives them
the vectors of a sentence model. Needs wordnet-base and sentence-transformers.
"""

import csv
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

NOUNS = Path("/usr/share/wordnet/data.noun")
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def word_links() -> list[tuple[str, str]]:
    word: dict[str, str] = {}
    parents: dict[str, list[str]] = {}
    for line in NOUNS.read_text().splitlines():
        if line.startswith(" "):  # the licence
            continue
        fields = line.partition("|")[0].split()  # see wndb(5)
        word[fields[0]] = fields[4].lower()
        parents[fields[0]] = [fields[k + 1] for k, f in enumerate(fields) if f in ("@", "@i")]

    @cache
    def above(sense: str) -> set[str]:
        return set(parents[sense]).union(*map(above, parents[sense]))

    pairs = ((word[sense], word[higher]) for sense in word for higher in above(sense))
    return sorted({(min(a, b), max(a, b)) for a, b in pairs if a != b and (a + b).isalpha()})


def write_table(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    """Whole or not at all. Words are quoted, since "nan" is one."""
    with path.with_suffix(".part").open("w", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(header)
        table.writerows(rows)
    path.with_suffix(".part").rename(path)


def write_graph(folder: Path) -> None:
    from sentence_transformers import SentenceTransformer

    links = word_links()
    words = sorted({word for link in links for word in link})
    vectors = SentenceTransformer(MODEL).encode(words, batch_size=256)
    folder.mkdir(parents=True, exist_ok=True)
    header = ["node", *(f"x{k}" for k in range(vectors.shape[1]))]
    rows = ([w, *(round(x, 5) for x in v.tolist())] for w, v in zip(words, vectors, strict=True))
    write_table(folder / "features.csv", header, rows)
    write_table(folder / "edges.csv", ["source", "target"], links)

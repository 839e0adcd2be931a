"""Whether `--probability` is true: hides links, fits, and counts the hits.

    python bench/probability.py DATA [--jobs cora/links,lastfm/recommend] [--fit='--method jame']

DATA is as for accuracy.py and link_jobs.py. A job is a set and what is hidden of it:

- links, directed, recommend: a tenth of the pairs.
- typed: a tenth of the triples of a knowledge graph.
- arrivals: a tenth of the nodes, which then come with their attributes alone.
- new, any: the events after a point between 50% and 85% of them, which moves with the seed. A hit
  is an event within the span that the model names.

Each row compares what a list claims with what is right, pooled over the seeds: for the whole list,
and for its worst tenth by rank.
"""

import argparse
import io
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from graphs import input_flags
from link_protocol import ENDS, Cut, pairs_of, read_links
from measuring import graphkeel, print_header, print_row
from safetensors.numpy import load_file
from typed_protocol import TRIPLE, read_triples

QUERIES = [["--top", "1000"], ["--per-node", "10"]]
JOBS = [
    *(f"{name}/links" for name in ("cora", "citeseer", "facebook_pages")),
    *("cora/arrivals", "citeseer/arrivals", "polblogs/directed", "filmtrust/recommend"),
    *("college_msg/new", "email_eu_temporal/any", "bitcoin_otc_temporal/new"),
    *("umls/typed", "kinship/typed", "codex_s/typed"),
]


@dataclass
class Hidden:
    links: pd.DataFrame
    fit: list[object]  # the arguments that read what is left
    ask: list[object]
    directed: bool = False


def with_nodes(links: pd.DataFrame, hidden: pd.Series, work: Path) -> list[object]:
    links[~hidden].to_csv(work / "edges.csv", index=False)
    nodes = pd.concat([links.source, links.target]).drop_duplicates()
    nodes.to_csv(work / "nodes.csv", index=False, header=["node"])
    return [work / "edges.csv", "--nodes", work / "nodes.csv"]


def hide_attributed(folder: Path, kind: str, seed: int, work: Path) -> Hidden:
    links = pd.read_csv(next(folder.glob("edges.csv*")), dtype={"source": str, "target": str})
    if "weight" in links:
        links = links[links.weight > 0]
    if kind == "links":
        hidden = pd.Series(links.index.isin(links.sample(frac=0.1, random_state=seed).index))
        read = with_nodes(links.reset_index(drop=True), hidden, work)
        return Hidden(links[hidden.to_numpy()], [*read, *input_flags(folder)[1:]], [])
    cells = pd.read_csv(next(folder.glob("features.csv*")), dtype=str)
    new = cells.node.drop_duplicates().sample(frac=0.1, random_state=seed)
    lost = links.source.isin(new) | links.target.isin(new)
    links[~lost].to_csv(work / "edges.csv", index=False)
    cells[~cells.node.isin(new)].to_csv(work / "old.csv", index=False)
    cells[cells.node.isin(new)].to_csv(work / "new.csv", index=False)
    read = [work / "edges.csv", "--attributes", work / "old.csv"]
    return Hidden(links[lost], read, ["--new-attributes", work / "new.csv"])


def hide_triples(folder: Path, seed: int, work: Path) -> Hidden:
    parts = [read_triples(folder, part) for part in ("train", "valid", "test")]
    triples = pd.concat(parts, ignore_index=True)
    hidden = triples.sample(frac=0.1, random_state=seed)
    triples.drop(hidden.index).to_csv(work / "edges.csv", index=False)
    return Hidden(hidden, [work / "edges.csv", "--relation", "relation"], [], directed=True)


def hide(folder: Path, kind: str, seed: int, work: Path) -> Hidden:
    if kind == "typed":
        return hide_triples(folder, seed, work)
    if kind in ("links", "arrivals"):
        return hide_attributed(folder, kind, seed, work)
    links = read_links(folder, kind)
    if "time" in links:
        hidden = links.time > links.time.quantile(0.85 - 0.0875 * (seed % 5))
    else:
        links = links.drop_duplicates(ENDS)
        hidden = pd.Series(np.random.RandomState(seed).rand(len(links)) < 0.1, links.index)
    links[~hidden].to_csv(work / "edges.csv", index=False)
    read = [work / "edges.csv", *Cut(kind, links, links).flags()]
    ask: list[object] = ["--include-known"] if kind == "any" else []
    return Hidden(links[hidden], read, ask, directed=kind != "recommend")


def answers(model: Path, query: list[str], hidden: Hidden, threads: int) -> pd.DataFrame:
    words = ["predict", "links", model, *query, *hidden.ask, "--probability"]
    text = graphkeel(*words, threads=threads).output
    rows = pd.read_csv(io.StringIO(text), dtype={"source": str, "target": str})
    links = hidden.links
    if "relation" in rows:
        found = rows[TRIPLE].astype(str).merge(links.drop_duplicates(), how="left", indicator=True)
        return rows.assign(right=found["_merge"] == "both")
    if "time" in links:
        tensors = load_file(model / "model.safetensors")
        links = links[links.time <= tensors["graph/times"].max() + tensors["link_rate/span"][0]]
    right = pairs_of(rows).isin(pairs_of(links))
    if not hidden.directed:
        right |= pairs_of(rows, turned=True).isin(pairs_of(links))
    return rows.assign(right=right)


def cells(lists: list[pd.DataFrame]) -> list[str]:
    each = [rows.probability.sum() / max(rows.right.sum(), 1) for rows in lists]
    rows = pd.concat(lists, ignore_index=True)
    tenths = rows.groupby((rows.probability.rank(method="first") - 1) * 10 // len(rows))
    ratios = tenths.probability.sum() / tenths.right.sum().clip(lower=1)
    return [
        f"{rows.right.sum()}",
        f"{rows.probability.sum() / rows.right.sum():.2f}",
        f"{min(each):.2f} to {max(each):.2f}",
        f"{ratios[np.log(ratios).abs().idxmax()]:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jobs", default=",".join(JOBS))
    parser.add_argument("--seeds", default="0,1,2,3,4")
    parser.add_argument("--fit", default="", help="more flags for fit")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    print_header("job", "list", "hits", "claimed over hits", "of one seed", "of the worst tenth")
    for job in args.jobs.split(","):
        name, kind = job.split("/")
        pooled: list[list[pd.DataFrame]] = [[] for _ in QUERIES]
        for seed in map(int, args.seeds.split(",")):
            with tempfile.TemporaryDirectory() as work:
                hidden = hide(args.data / name, kind, seed, Path(work))
                flags = ["--seed", seed, *args.fit.split(), "-o", f"{work}/model"]
                graphkeel("fit", *hidden.fit, *flags, threads=args.threads)
                for query, lists in zip(QUERIES, pooled, strict=True):
                    lists.append(answers(Path(work) / "model", query, hidden, args.threads))
        for query, lists in zip(QUERIES, pooled, strict=True):
            print_row(job, " ".join(query), *cells(lists))


if __name__ == "__main__":
    main()

"""The benchmark graphs, each as the arguments that `fit` and `evaluate` read it with."""

from pathlib import Path

from graphs import input_flags
from link_protocol import Cut, read_links
from table_jobs import drafted
from typed_protocol import read_triples

LINK_KINDS = {
    **dict.fromkeys(["college_msg", "email_eu_temporal", "bitcoin_otc_temporal"], "new"),
    **dict.fromkeys(["filmtrust", "lastfm", "citeulike"], "recommend"),
    **dict.fromkeys(["wiki_vote", "polblogs"], "directed"),
}
TYPED = ["umls", "kinship", "codex_s", "wn18rr"]


def arguments(data: Path, name: str, work: Path) -> list[object]:
    """It may write files into `work`."""
    folder, file = data / name, work / "links.csv"
    if name in LINK_KINDS:
        links = read_links(folder, LINK_KINDS[name])
        links.to_csv(file, index=False)
        return [file, *Cut(LINK_KINDS[name], links, links).flags()]
    if name in TYPED:
        read_triples(folder, "train").to_csv(file, index=False)
        return [file, "--relation", "relation"]
    if name == "dblp_hetero":
        return [drafted(sorted(folder.glob("*.csv.gz")), work)]
    return [*input_flags(folder), *(["--label-kind", "number"] if name == "wiki_traffic" else [])]

"""Whether rrge tells held-out negative ratings from positive ones on bitcoin_otc.

Needs scikit-learn.
"""

import csv
import io
import random
import tempfile
from pathlib import Path

from common import graphkeel, parser, short
from sklearn.metrics import roc_auc_score


def main() -> None:
    args = parser(__doc__).parse_args()
    header, *links = (args.data / "bitcoin_otc" / "edges.csv").read_text().splitlines()
    random.Random(0).shuffle(links)
    tested = [link for link in links[: len(links) // 10] if float(link.split(",")[2]) != 0]
    nodes = {node for link in links for node in link.split(",")[:2]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "train.csv").write_text("\n".join([header, *links[len(links) // 10 :]]))
        (folder / "test.csv").write_text("\n".join([header, *tested]))
        (folder / "nodes.csv").write_text("\n".join(["node", *sorted(nodes)]))
        options = ["--method", "rrge", "--threads", 0, *(["--width", 200] if args.quick else [])]
        print(
            graphkeel(
                "fit",
                folder / "train.csv",
                "--nodes",
                folder / "nodes.csv",
                *options,
                "-o",
                folder / "model",
            ).partition("\n\n")[0]
        )
        answers = graphkeel("predict", "links", folder / "model", "--pairs", folder / "test.csv")
    rows = list(csv.DictReader(io.StringIO(answers)))
    positive = [float(link.split(",")[2]) > 0 for link in tested]
    print(f"\n{len(tested)} held-out ratings, {positive.count(False)} of them negative. AUC by")
    for column in ("expected_weight", "weight"):
        print(f"  {column}: {short(roc_auc_score(positive, [float(row[column]) for row in rows]))}")


if __name__ == "__main__":
    main()

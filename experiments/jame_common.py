"""What the experiments of the JAME paper share."""

from pathlib import Path

from common import ROOT, inputs, runs_of

GRAPHS = ["cora", "citeseer", "facebook"]
IMAGES = ROOT / "experiments" / "figures"
COLOURS = {
    "jame": "#0072b2",
    "lane": "#e69f00",
    "can": "#009e73",
    "dane": "#cc79a7",
    "attri2vec": "#555555",
}
METRICS = {"links": "seen-auc", "attributes": "seen-auc", "labels": "seen-macro-f1"}


def published(folder: Path, task: str, method: str, *options: object) -> list[float]:
    """A task's score under the paper's protocol, on data seen in training."""
    flags = ["--task", task, "--protocol", "published", "--method", method, *options]
    if (task, method) == ("attributes", "jame"):
        # The authors sum the loss over about 100 attributes, where jame takes two means.
        flags += ["--attribute-weight", 50]
    return runs_of(METRICS[task], *inputs(folder), *flags)

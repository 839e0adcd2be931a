"""Table 1 of the RRGE paper: the ARI of k-means on linear embeddings of artificial graphs.

Every run draws new points and links. Needs NumPy and scikit-learn, for the controls.
"""

import math
import tempfile
import time
from pathlib import Path

import numpy as np
from common import (
    graphkeel,
    in_parallel,
    inputs,
    mean_and_error,
    parser,
    print_table,
    runs_of,
    short,
    shown,
)
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

RRGE = ["--method", "rrge", "--second-sum", "permuted", "--ridge", "1e-4", "--gamma"]
BETA = ["--method", "beta-ge", "--ridge", "5e-5", "--beta"]
METHODS = {"ML-GE": ["--method", "ml-ge", "--ridge", "5e-5"]}
METHODS |= {f"β={beta}": [*BETA, beta] for beta in ("0.1", "0.5", "1", "10")}
METHODS |= {f"γ={gamma}": [*RRGE, gamma] for gamma in ("1", "5", "10", "30")}
LINKS = {f"q={q}": ["rrge-bernoulli", "--across", q] for q in ("0.01", "0.02", "0.03")}
LINKS["categorical"] = ["rrge-categorical"]
# Means and standard errors, in thousandths.
PAPER = {
    "q=0.01": ([930, 932, 945, 932, 729, 937, 954, 905, 878], [12, 12, 11, 15, 31, 12, 10, 21, 21]),
    "q=0.02": ([819, 833, 887, 921, 675, 838, 896, 893, 876], [17, 16, 14, 16, 30, 17, 15, 17, 22]),
    "q=0.03": ([535, 557, 684, 851, 686, 650, 687, 804, 846], [24, 24, 25, 22, 32, 27, 27, 25, 21]),
    "categorical": ([75, 75, 75, 75, 77, 529, 581, 753, 875], [8, 8, 8, 8, 8, 31, 31, 28, 17]),
}
CONTROLS = ["raw x", "untrained B", "γ=30, shuffled links"]


def fitted_ari(folder: Path, method: str, seed: int) -> float:
    protocol = ["--task", "clusters", "--protocol", "published", "--seeds", 1, "--seed", seed]
    model = ["--encoder", "linear", "--dim", 5, "--no-scale-attributes", "--epochs", 20]
    return runs_of("ari", *inputs(folder), *protocol, *model, *METHODS[method])[0]


def controls(folder: Path, seed: int) -> dict[str, float]:
    random = np.random.default_rng(seed)
    x = np.loadtxt(folder / "features.csv", delimiter=",", skiprows=1)[:, 1:]
    truth = np.loadtxt(folder / "labels.csv", delimiter=",", skiprows=1, dtype=str)[:, 1]

    def clustered(points: np.ndarray) -> float:
        found = KMeans(4, n_init=10, random_state=seed).fit_predict(points)
        return float(adjusted_rand_score(truth, found))

    # The same links between other nodes.
    header = (folder / "edges.csv").read_text().partition("\n")[0]
    links = np.loadtxt(folder / "edges.csv", delimiter=",", skiprows=1, dtype=int)
    links[:, :2] = random.permutation(len(x))[links[:, :2]]
    np.savetxt(folder / "edges.csv", links, "%d", ",", header=header, comments="")
    untrained = x @ random.normal(size=(x.shape[1], 5))
    scores = [clustered(x), clustered(untrained), fitted_ari(folder, "γ=30", seed)]
    return dict(zip(CONTROLS, scores, strict=True))


def one_run(job: tuple[str, int]) -> dict[str, float]:
    link, seed = job
    with tempfile.TemporaryDirectory() as name:
        graphkeel("dataset", *LINKS[link], "--seed", seed, "-o", name)
        scores = {method: fitted_ari(Path(name), method, seed) for method in METHODS}
        return scores | controls(Path(name), seed)


def main() -> None:
    seeds = range(5 if parser(__doc__, with_data=False).parse_args().quick else 100)
    start = time.perf_counter()
    results = in_parallel(one_run, [(link, seed) for link in LINKS for seed in seeds])

    def runs(link: str, column: str) -> list[float]:
        return [results[link, seed][column] for seed in seeds]

    rows, near = [], 0
    for link, (means, errors) in PAPER.items():
        ours, theirs = [link], ["paper"]
        for method, mean, error in zip(METHODS, means, errors, strict=True):
            own_mean, own_error = mean_and_error(runs(link, method))
            agrees = abs(own_mean - mean / 1000) <= 3 * math.hypot(own_error, error / 1000)
            near += agrees and method != "β=10"
            ours.append(("{}" if agrees else "**{}**").format(shown(runs(link, method))))
            theirs.append(f"{short(mean / 1000)} ± {short(error / 1000)}")
        rows += [ours, theirs]
    print_table(["link", *METHODS], rows)
    print(f"{len(seeds)} runs. Of the 32 cells other than β=10, {near} are within three combined")
    print("standard errors of the paper; those that are not are bold.\n")

    def gain(link: str) -> list[float]:
        return list(np.subtract(runs(link, "γ=30"), runs(link, CONTROLS[2])))

    print_table(
        ["link", *CONTROLS, "gain from real links"],
        (
            [link, *(shown(runs(link, name)) for name in CONTROLS), shown(gain(link))]
            for link in LINKS
        ),
    )
    print(f"{time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()

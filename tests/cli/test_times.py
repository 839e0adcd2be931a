"""Directed links and events, as `inspect` shows them."""

import numpy as np
from scipy import io as scipy_io
from scipy import sparse

MESSAGES = b"""sender,recipient,sent
bo,ann,2024-03-15T09:00:00+01:00
ann,bo,2024-03-05
ann,bo,2024-03-07 10:00
ann,cy,2024-03-07 10:00
cy,di,2024-03-08
"""


def test_inspect_shows_direction_and_times(graphkeel, inspect):
    flags = ("-", "--directed", "--time", "sent")
    facts = inspect(*flags, input=MESSAGES)
    assert (facts["events"], facts["distinct_pairs"], facts["returned_share"]) == (5, 4, 0.5)
    assert (facts["time"]["first"], facts["time"]["column"]) == (1709596800, "sent")
    assert facts["degrees"]["mean"] == 2
    shown = graphkeel("inspect", *flags, input=MESSAGES).stdout
    assert "50.0% of links are returned" in shown
    assert "4 distinct; 20.0% of events are repeats" in shown
    assert "2024-03-05 to 2024-03-15 08:00:00 (10 days), read as dates" in shown


def test_each_flag_works_alone(graphkeel, inspect):
    events = inspect("-", "--time", 3, input=MESSAGES)
    assert (events["directed"], events["events"], events["distinct_pairs"]) == (False, 5, 3)
    links = inspect("-", "--directed", "--header", input=MESSAGES)
    assert (links["timed"], links["links"], links["repeats"]) == (False, 4, 1)
    assert "add --time 3" in graphkeel("inspect", "-", input=MESSAGES).stderr


def test_doubtful_dates_ask_for_their_order(graphkeel, inspect):
    links = b"a;b;05/03/2024\nb;c;06/03/2024\n"
    refused = graphkeel("inspect", "-", "--time", 3, input=links, status=None)
    assert refused.status != 0
    assert "--date-order day-first" in refused.stderr
    for order, last in (("day-first", "2024-03-06"), ("month-first", "2024-06-03")):
        time = inspect("-", "--time", 3, "--date-order", order, input=links)["time"]
        assert (time["last_text"], time["read_as"]) == (last, f"{order} dates")


def test_matrices_have_a_direction(inspect, tmp_path):
    one_way = np.array([[0, 1, 1], [1, 0, 0], [0, 0, 0]])
    np.save(tmp_path / "dense.npy", one_way)
    sparse.save_npz(tmp_path / "sparse.npz", sparse.csr_matrix(one_way))
    scipy_io.mmwrite(tmp_path / "half.mtx", sparse.coo_matrix(one_way | one_way.T))
    assert "symmetric" in (tmp_path / "half.mtx").read_text()
    for name, links in (("dense.npy", 3), ("sparse.npz", 3), ("half.mtx", 4)):
        assert inspect(tmp_path / name, "--directed")["links"] == links


def test_arrays_and_graphml_have_times(inspect, tmp_path):
    np.save(tmp_path / "events.npy", np.array([[0, 1, 2019], [1, 0, 2021], [1, 2, 2020]]))
    edges = "".join(
        f'<edge source="{a}" target="{b}"><data key="y">{year}</data></edge>'
        for a, b, year in np.load(tmp_path / "events.npy")
    )
    (tmp_path / "events.graphml").write_text(
        f'<graphml><key id="y" for="edge" attr.name="year"/><graph>{edges}</graph></graphml>'
    )
    for name, column in (("events.npy", 3), ("events.graphml", "year")):
        facts = inspect(tmp_path / name, "--time", column)
        assert (facts["events"], facts["distinct_pairs"], facts["time"]["last"]) == (3, 2, 2021)

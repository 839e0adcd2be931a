"""The small questions of a service: a few nodes, a basket, exclusions and unknown visitors."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from purchases import PRODUCTS, aisle, title

import graphkeel as gk

CUSTOMERS = ["c7", "c2", "c300"]
BASKETS = {"ann": ["p0", "p6", "p12"], "bob": ["p1", "p175"], "cy": ["p6"]}


def links_of(baskets):
    return [(name, product) for name, products in baskets.items() for product in products]


def joined(frames):
    return pd.concat(frames, ignore_index=True)


@pytest.fixture(scope="module")
def bought(store):
    return pd.read_csv(store / "purchases.csv")


@pytest.fixture(scope="module", params=["timed", "untimed", "undirected"])
def seller(request, store, bought):
    if request.param == "timed":
        return gk.load(store / "model")
    pairs = bought[["customer", "product"]].drop_duplicates()
    return gk.fit(gk.Graph(pairs, bipartite=True, directed=request.param == "untimed"), dim=16)


def test_a_list_of_nodes_gets_each_one_s_own_answer_in_its_order(seller):
    asked = {"top": 5, "probability": True, "explain": True}
    together = seller.predict_links(node=CUSTOMERS, **asked)
    assert_frame_equal(together, joined(seller.predict_links(node=c, **asked) for c in CUSTOMERS))
    everyone = seller.predict_links(per_node=5).set_index("source").loc[CUSTOMERS]
    assert everyone.target.tolist() == together.target.tolist()
    assert everyone.score.tolist() == together.score.tolist()
    pairs = together[["source", "target"]]
    assert seller.predict_links(pairs).score.tolist() == pytest.approx(together.score.tolist())
    nearest, alone = seller.similar(CUSTOMERS).iloc[:, 1:], joined(map(seller.similar, CUSTOMERS))
    assert_frame_equal(nearest.set_axis(alone.columns, axis=1), alone)


def test_a_basket_has_one_answer_alone_in_a_batch_and_through_with_new_nodes(seller):
    asked = {"per_node": 5, "probability": True, "explain": True}
    together = seller.predict_links(new_links=links_of(BASKETS), **asked)
    alone = [
        seller.predict_links(new_links=links_of({name: basket}), **asked)
        for name, basket in BASKETS.items()
    ]
    assert_frame_equal(together, joined(alone))
    extended = seller.with_new_nodes(links=links_of(BASKETS))
    assert_frame_equal(together, extended.predict_links(**asked))
    assert {aisle(product) for product in alone[0].target} == {aisle("p0")}
    assert not set(alone[0].target) & set(BASKETS["ann"])
    assert extended.embed().node.tolist() == list(BASKETS)
    assert "ann" not in seller.nodes


def test_a_visitor_with_a_customer_s_purchases_is_answered_much_as_that_customer(seller, bought):
    shared = []
    for customer, rows in list(bought.groupby("customer"))[:30]:
        columns = ["customer", "product", "bought"][: 3 if "time" in seller.info()["input"] else 2]
        rows = rows[columns].assign(customer="visitor").drop_duplicates()
        own = seller.predict_links(node=customer).target
        shared.append(own.isin(seller.predict_links(node="visitor", new_links=rows).target).mean())
    assert np.mean(shared) > 0.75


def test_a_customer_s_new_purchase_leaves_the_list_and_other_lists_alone(store):
    model = gk.load(store / "model")
    before = model.predict_links(node=CUSTOMERS, top=5)
    after = model.predict_links(node=CUSTOMERS, top=5, new_links=[("c7", before.target[0])])
    assert before.target[0] not in after.target[:5].tolist()
    assert_frame_equal(after[5:], before[5:])
    assert_frame_equal(model.predict_links(node=CUSTOMERS, top=5), before)


def test_exclusions_are_targets_or_pairs_and_lists_stay_full(seller):
    first, second = (seller.predict_links(node=c, top=6).target.tolist() for c in ("c0", "c6"))
    both = next(product for product in first if product in second)

    def lists(exclude):
        answer = seller.predict_links(node=["c0", "c6"], top=5, exclude=exclude)
        return answer.groupby("source").target.agg(list).tolist()

    def without(products):
        return [product for product in products if product != both][:5]

    assert lists([both, "never sold"]) == [without(first), without(second)]
    assert lists([("c0", both)]) == [without(first), second[:5]]
    assert lists([]) == [first[:5], second[:5]]


def test_an_unknown_visitor_is_an_error_or_is_skipped_or_gets_what_sells(bought):
    hit = pd.DataFrame({"customer": bought.customer.unique()[::2], "product": "p0"})
    pairs = joined([bought[["customer", "product"]], hit]).drop_duplicates()
    model = gk.fit(gk.Graph(pairs, bipartite=True, directed=True), dim=16)
    with pytest.raises(ValueError, match="stranger"):
        model.predict_links(node=["c7", "stranger"])
    known = model.predict_links(node="c7")
    assert_frame_equal(model.predict_links(node=["stranger", "c7"], unknown="skip"), known)
    assert len(model.predict_links(node="stranger", unknown="skip")) == 0
    answer = model.predict_links(node=["stranger", "c7"], unknown="popular")
    assert answer.iloc[0].tolist()[:2] == ["stranger", "p0"]
    assert_frame_equal(answer[10:].reset_index(drop=True), known)
    with pytest.raises(ValueError, match="error, skip, popular"):
        model.predict_links(node="c7", unknown="ignore")


def test_candidates_that_the_model_has_not_seen(seller):
    asked = {"node": "c0", "candidates": ["brand new", "p6", "p1"], "include_known": True}
    with pytest.raises(ValueError, match="brand new"):
        seller.predict_links(**asked)
    assert seller.predict_links(**asked, unknown="skip").target.tolist() == ["p6", "p1"]
    ranked = seller.predict_links(**asked, unknown="popular").target.tolist()
    assert ranked == ["p6", "brand new", "p1"]  # its own aisle, then no evidence, then another


def test_a_new_product_is_placed_by_its_title(store):
    new = pd.DataFrame({"node": ["x0", "x1"], "title": [title("p0"), title("p1")]})
    model = gk.load(store / "model").with_new_nodes(new)
    answer = model.predict_links(node=["c0", "c1"], top=1, candidates=new.node, names=True)
    assert answer.target_name.tolist() == new.title.tolist()


def test_one_node_s_label_is_its_row_among_all(model):
    everyone = model.predict_labels().set_index("node")
    for asked in (7, [9, 7]):
        own = model.predict_labels(node=asked).set_index("node")
        assert_frame_equal(own, everyone.loc[np.atleast_1d(asked)], check_like=True)
    assert model.predict_labels(node=[7, 999], unknown="skip").node.tolist() == [7]
    assert model.predict_labels(node=999, unknown="popular").node.tolist() == [999]
    with pytest.raises(ValueError, match="999"):
        model.predict_labels(node=999)


def test_threads_that_meet_an_unprepared_model_get_the_answers_of_one(store):
    def ask(model, k):
        basket = [("visitor", f"p{k}")] if k % 2 else None
        node = "visitor" if basket else f"c{k}"
        return model.predict_links(node=node, new_links=basket, explain=True, probability=True)

    lazy, prepared = gk.load(store / "model", prepare=False), gk.load(store / "model")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda k: ask(lazy, k), range(60)))
    assert_frame_equal(joined(answers), joined(ask(prepared, k) for k in range(60)))


def test_the_reason_is_a_purchase_that_the_score_would_miss(seller):
    """A visitor has two products from each of four aisles, and each is taken away in turn."""
    draw, beaten = np.random.default_rng(0), []
    for first in draw.choice(PRODUCTS, 30):
        own = [f"p{(first + k) % PRODUCTS}" for k in (0, 1, 2, 3, 6, 7, 8, 9)]
        fewer = {f"no {gone}": [p for p in own if p != gone] for gone in own}
        visitors = seller.with_new_nodes(links=links_of(fewer | {"all": own}))
        named = {title(p): p for p in own} | {p: p for p in own}
        for answer in visitors.predict_links(node="all", top=3, explain=True).itertuples():
            scores = visitors.predict_links([(name, answer.target) for name in fewer]).score
            reason = own.index(named[answer.because.split("; ")[0]])
            assert aisle(own[reason]) == aisle(answer.target)
            beaten.append((scores.drop(reason) > scores[reason]).mean())
    assert np.mean(beaten) >= 0.9


@pytest.mark.filterwarnings("error")
def test_a_new_node_brings_its_name_without_a_warning(arrays):
    table = pd.DataFrame({"node": range(121), "size": np.arange(121) % 3 + 0.5})
    table["name"] = "the node " + table.node.astype(str)
    model = gk.fit(gk.Graph(arrays.links, table[:120], name_column="name"), dim=8, epochs=5)
    answer = model.predict_links(new_attributes=table[120:], names=True)
    assert (answer[["source_name", "target_name"]] == "the node 120").any(axis=1).all()

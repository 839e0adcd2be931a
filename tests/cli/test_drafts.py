"""Sets of tables whose keys are easy to get wrong, each saved in several ways."""

import pytest
from saving import SAVINGS, SHOP, SHOP_RELATIONS, day, relations, save, types

SONGS = [*range(1, 10), 31, 77, 140, 260, 905]
KINDS = {
    "ids with gaps, and another id among them": (
        {
            "songs.csv": ("song_id,mood", [(s, ("calm", "loud")[s % 2]) for s in SONGS]),
            "spins.csv": ("fan_id,song_id", [(k % 7 + 1, SONGS[k * 5 % 14]) for k in range(14)]),
        },
        {"fan": 7, "song": 14},
        {"spins": ("fan", "song", 14, False)},
    ),
    "a measurement among such ids": (
        {
            "trips.csv": ("trip_id,boat_id", [(s, k % 7 + 1) for k, s in enumerate(SONGS)]),
            "boats.csv": ("boat_id,berths", list(enumerate([2, 4, 5, 6, 8, 9, 4], 1))),
        },
        {"boat": 7, "trip": 14},
        {"trip_boat": ("trip", "boat", 14, False)},
    ),
    "types in the header": (
        {
            "club.inter": (
                "user_id:token,item_id:token,timestamp:float",
                [(k % 4 + 1, k % 5 + 1, 1650000000 + 9000 * k) for k in range(20)],
            ),
            "club.item": (
                "item_id:token,class:token_seq",
                [(k, "a b"[k % 2 * 2 :]) for k in range(1, 6)],
            ),
        },
        {"item": 5, "user": 4},
        {"club": ("user", "item", 20, True)},
    ),
    "a key of two columns": (
        {
            "seats.csv": (
                "coach_id,seat_no,side",
                [(c, s, ("aisle", "window")[s % 2]) for c in (1, 2, 3) for s in range(1, 6)],
            ),
            "tickets.csv": (
                "rider_id,coach_id,seat_no",
                [(f"r{k % 4}", k % 3 + 1, k % 5 + 1) for k in range(30)],
            ),
        },
        {"rider": 4, "seat": 15},
        {"tickets": ("rider", "seat", 30, False)},
    ),
    "events with their own id": (
        {
            "phones.csv": ("phone_id,plan", [(f"p{k}", ("flat", "card")[k % 2]) for k in range(5)]),
            "texts.csv": (
                "text_id,from_phone_id,to_phone_id,chars,sent_at",
                [
                    (50 + k, f"p{k % 5}", f"p{(k + 1 + k % 3) % 5}", 9 + k, day(k))
                    for k in range(21)
                ],
            ),
        },
        {"phone": 5},
        {"texts": ("phone", "phone", 21, True)},
    ),
    "keys by other names": (
        {
            "pupils.csv": ("id,house", [(k, ("red", "blue")[k % 2]) for k in range(1, 11)]),
            "suppliers.csv": (
                "s_suppkey,zone",
                [(k, ("east", "west")[k % 2]) for k in range(1, 4)],
            ),
            "meals.csv": ("learner_id,m_suppkey", [(k % 10 + 1, k % 3 + 1) for k in range(25)]),
        },
        {"pupil": 10, "supplier": 3},
        {"meals": ("pupil", "supplier", 25, False)},
    ),
    "a key that pandas made a float": (
        {
            "vets.csv": ("vet_id,field", [(k, ("cats", "cows")[k % 2]) for k in range(1, 4)]),
            "pets.csv": (
                "pet_id,vet_id,coat",
                [(k, f"{k % 3 + 1}.0" * (k != 5), "soft") for k in range(1, 9)],
            ),
        },
        {"pet": 8, "vet": 3},
        {"pet_vet": ("pet", "vet", 7, False)},
    ),
    "a second name": (
        {
            "huts.csv": ("hutId,hutUuid,roof", [(k, f"u-{k}f", "tin") for k in range(1, 6)]),
            "stays.csv": ("hikerId,hutId", [(f"h{k % 3}", k % 5 + 1) for k in range(11)]),
        },
        {"hiker": 3, "hut": 5},
        {"stays": ("hiker", "hut", 11, False)},
    ),
    "a missing key as a word": (
        {
            "hives.csv": ("hive_id,wood", [(k, "pine") for k in range(1, 4)]),
            "bees.csv": (
                "bee_id,hive_id,job",
                [(k, k % 4 or "NULL", "scout") for k in range(1, 11)],
            ),
        },
        {"bee": 10, "hive": 3},
        {"bee_hive": ("bee", "hive", 8, False)},
    ),
    "no headers": (
        {
            "ferries.dat": (None, [(f"F{k}", f"Old Gull {k}", "\\N", 1950 + k) for k in range(4)]),
            "piers.dat": (None, [(k, f"Long Pier {k}", "\\N", 7 * k) for k in range(1, 7)]),
            "landings.dat": (None, [(f"F{k % 4}", k % 6 + 1) for k in range(9)]),
        },
        {"ferry": 4, "pier": 6},
        {"landings": ("ferry", "pier", 9, False)},
    ),
    "the time of an import": (
        {
            "quilts.csv": ("quilt_id,size", [(k, "wide") for k in range(1, 6)]),
            "quilt_yarn.csv": (
                "quilt_id,yarn_id,updated_at",
                [(k % 5 + 1, f"y{k % 4}", f"2022-08-01 04:00:0{k // 7}") for k in range(20)],
            ),
        },
        {"quilt": 5, "yarn": 4},
        {"quilt_yarn": ("quilt", "yarn", 20, False)},
    ),
    "a first column that seldom repeats": (
        {
            "crates.csv": ("crate_id,dock", [(k, "north") for k in range(1, 51)]),
            "crate_rows.csv": (
                "crate_id,fruit_id,kilos,fee",
                [(k % 50 + 1, f"f{k % 4}", 1.5 + k, 0.25) for k in range(51)],
            ),
        },
        {"crate": 50, "fruit": 4},
        {"crate_rows": ("crate", "fruit", 51, False)},
    ),
    "rows that are dated by another table": (
        {f"{name}.csv": table for name, table in SHOP.items()},
        {"cheese": 7, "patron": 12},
        SHOP_RELATIONS,
    ),
    "dated rows that last": (
        {
            "regions.csv": ("region_id,size", [(k, 10 * k) for k in range(1, 4)]),
            "kiosks.csv": (
                "kiosk_id,region_id,created",
                [(k, k % 3 + 1, day(k)) for k in range(1, 7)],
            ),
            "refills.csv": (
                "kiosk_id,snack_id,at_time",
                [(k % 6 + 1, f"s{k % 5}", day(200 + 9 * k)) for k in range(30)],
            ),
        },
        {"kiosk": 6, "region": 3, "snack": 5},
        {"kiosk_region": ("kiosk", "region", 6, False), "refills": ("kiosk", "snack", 30, True)},
    ),
    "events that lead to one node, and no other link": (
        {f"{name}.csv": SHOP[name] for name in ("patrons", "receipts")},
        {"patron": 12, "receipt": 40},
        {"receipt_patron": ("receipt", "patron", 40, True)},
    ),
    "a code beside two keys, and a key that is only half named": (
        {
            "couriers.csv": ("courier_id,fee", [(k, 2.5 * k) for k in (1, 2, 3)]),
            "shops.csv": ("shop_id,CourVia", [(k, k % 3 + 1) for k in range(1, 9)]),
            "lamps.csv": ("lamp_id,watts", [(f"l{k}", 20 * k) for k in range(7)]),
            "sales.csv": (
                "sold,shop_id,lamp_id,channel_id",
                [(day(k), k % 8 + 1, f"l{k % 7}", k % 2 + 1) for k in range(60)],
            ),
        },
        {"courier": 3, "lamp": 7, "shop": 8},
        {"shop_cour_via": ("shop", "courier", 8, False), "sales": ("shop", "lamp", 60, True)},
    ),
    "a day and an hour": (
        {
            "rides.csv": (
                "driver_id,car_id,date,time",
                [(f"d{k % 4}", f"c{k % 3}", day(k // 4), f"{k % 4 + 8}:15") for k in range(12)],
            )
        },
        {"car": 3, "driver": 4},
        {"rides": ("driver", "car", 12, True)},
    ),
    "a count that is named like a table": (
        {
            "cooks.csv": ("cook_id,dishes", [(k, k % 3 + 1) for k in range(1, 7)]),
            "dishes.csv": ("dish_id,cook_id", [(k, k % 6 + 1) for k in range(1, 13)]),
        },
        {"cook": 6, "dish": 12},
        {"dish_cook": ("dish", "cook", 12, False)},
    ),
    "attributes that are called source and target": (
        {
            "leads.csv": (
                "lead_id,source,target",
                [(k, ("web", "fair", "call")[k % 3], k % 2) for k in range(1, 10)],
            ),
            "demos.csv": (
                "lead_id,tool_id,source",
                [(k % 9 + 1, f"t{k % 4}", ("mail", "ad")[k % 2]) for k in range(18)],
            ),
        },
        {"lead": 9, "tool": 4},
        {"demos": ("lead", "tool", 18, False)},
    ),
    "parts that people play": (
        {
            "users.csv": ("id,plan", [(k, "ab"[k % 2]) for k in range(1, 9)]),
            "bugs.csv": (
                "id,author_id,closed_by,area",
                [(k, k % 8 + 1, k % 5 + 1, "ab"[k % 2]) for k in range(1, 21)],
            ),
        },
        {"bug": 20, "user": 8},
        {"bug_author": ("bug", "user", 20, False), "bug_closed_by": ("bug", "user", 20, False)},
    ),
    "two ends of one name": (
        {
            "farm.csv": ("id,soil", [(k, "ab"[k % 2]) for k in range(1, 8)]),
            "borders.csv": ("Farm.id,Farm.id", [(k, k + 1) for k in range(1, 7)] + [(1, 4)]),
        },
        {"farm": 7},
        {"borders": ("farm", "farm", 7, False)},
    ),
    "a row's number before the key that others use": (
        {
            "inmates.csv": ("ROW_ID,CASE_ID,wing", [(k, 70 + k, "ab"[k % 2]) for k in range(1, 7)]),
            "meals.csv": ("CASE_ID,menu_id", [(71 + k % 6, f"m{k % 5}") for k in range(15)]),
        },
        {"case": 6, "menu": 5},
        {"meals": ("case", "menu", 15, False)},
    ),
    "a star schema, whose times are keys of a table of dates": (
        {
            "DimDate.csv": ("DateKey,Weekday", [(20240301 + k, k % 7) for k in range(28)]),
            "DimShop.csv": ("ShopKey,Floors", [(k, k % 2 + 1) for k in range(1, 5)]),
            "FactSales.csv": (
                "ShopKey,DueDateKey,OrderDateKey,BrandKey",
                [(k % 4 + 1, 20240308 + k, 20240301 + k, k % 5 + 11) for k in range(20)],
            ),
        },
        {"brand": 5, "shop": 4},
        {"FactSales": ("shop", "brand", 20, True)},
    ),
    "events with their own id, timed by steps": (
        {
            "moves.csv": (
                "move_id,payer,payee,timestamp",
                [(k, f"a{k % 5}", f"a{(k + 1 + k % 3) % 5}", k // 2) for k in range(18)],
            ),
            "accounts.csv": ("account_id,tier", [(f"a{k}", "ab"[k % 2]) for k in range(5)]),
        },
        {"account": 5},
        {"moves": ("account", "account", 18, True)},
    ),
    "years in one table and dates in another": (
        {
            "rosters.csv": (
                "yearID,clubID,playerID",
                [(1990 + k % 7, f"c{k % 3}", f"p{k % 5}") for k in range(15)],
            ),
            "gigs.csv": (
                "clubID,hallID,date",
                [(f"c{k % 3}", f"h{k % 2}", day(k)) for k in range(9)],
            ),
        },
        {"club": 3, "hall": 2, "player": 5},
        {"gigs": ("club", "hall", 9, True), "rosters": ("club", "player", 15, False)},
    ),
}


@pytest.fixture
def draft(graphkeel, inspect, tmp_path):
    """Drafts the tables, and returns the schema's text and what it then reads as, with no flag."""

    def run(tables, *flags, saving="plain"):
        files = save(tmp_path, tables, saving) if isinstance(tables, dict) else tables
        graphkeel("inspect", *files, "--write-schema", "graph.toml", *flags, cwd=tmp_path)
        return (tmp_path / "graph.toml").read_text(), inspect(tmp_path / "graph.toml")

    return run


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_draft_reads_as_the_tables_mean(draft, kind, saving):
    tables, wanted_types, wanted_relations = KINDS[kind]
    _, read = draft(tables, saving=saving)
    assert (types(read), relations(read)) == (wanted_types, wanted_relations)


@pytest.mark.parametrize(
    "kind", ["events with their own id", "events that lead to one node, and no other link"]
)
def test_a_drafted_schema_fits(draft, graphkeel, tmp_path, kind):
    _, read = draft(KINDS[kind][0])
    graphkeel("fit", tmp_path / "graph.toml", "--dim", 8, "--epochs", 3, "-o", tmp_path / "out")
    assert len(graphkeel("embed", tmp_path / "out").rows) == read["nodes"]


@pytest.mark.parametrize("saving", SAVINGS)
def test_the_target_may_come_first(draft, saving):
    rows = [(f"w{k + 1}", "w0") for k in range(5)]
    _, read = draft({"pipes.csv": ("to_well_id,from_well_id", rows)}, saving=saving)
    assert read["inputs"][0]["first_rows"][0] == "'well:w0' -> 'well:w1'"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("diner,dish,source", lambda k: (f"a{k % 6}", f"b{k % 5}", ("web", "app")[k % 2])),
        ("verified,reviewer,dish", lambda k: ("NY"[k % 2], f"a{k % 6}", f"b{k % 5}")),
        ("sample_id,gene,drug", lambda k: (k, f"a{k % 6}", f"b{k % 5}")),
        ("start_dock_id,end_dock_id", lambda k: (k % 11 + 1, (k + 1 + k // 11) % 11 + 1)),
    ],
)
def test_a_lone_table_is_drafted_with_its_ends(draft, header, row):
    _, read = draft({"records.csv": (header, [row(k) for k in range(30)])})
    assert (read["nodes"], read["links"]) == (11, 30)


def test_two_kinds_that_nothing_names_get_a_warning(draft):
    rows = [(u, i) for u in range(1, 31) for i in range(1, 61) if (u + 2 * i) % 5 == 0]
    _, read = draft({"seen.csv": (None, rows)})
    assert "two kinds of node" in read["warnings"][0]


def test_any_letter_of_a_name_survives_the_draft(draft):
    rows = [(f"r{k % 4}", f"b{k % 5}") for k in range(12)]
    _, read = draft({"loans.csv": ("lecteur\x7f_id,é\\_id", rows)})
    assert (read["nodes"], read["links"]) == (9, 12)


def test_two_tables_with_one_key_of_two_columns_describe_one_type(draft):
    tables, wanted_types, wanted_relations = KINDS["a key of two columns"]
    rows = [(c, s, 20 + s) for c in (1, 2) for s in (1, 2)]
    _, read = draft({"wide_seats.csv": ("coach_id,seat_no,inches", rows)} | tables)
    assert (types(read), relations(read)) == (wanted_types, wanted_relations)


def test_a_deadline_is_not_the_time_of_an_event(draft):
    rows = [(k % 4, f"b{k % 5}", day(k + 21), day(k)) for k in range(12)]
    text, _ = draft({"loans.csv": ("reader_id,book_id,due_date,lent_on", rows)})
    assert 'time = "lent_on"' in text


def test_a_table_without_names_joins_the_type_whose_ids_it_has(draft):
    ids = [1000 + 37 * k * k for k in range(12)]
    tables = {
        "flows.csv": ("txId1,txId2", [(ids[k % 12], ids[(5 * k + 1) % 12]) for k in range(14)]),
        "measures.csv": (None, [(each, each / 7, -each / 9) for each in ids]),
    }
    _, read = draft(tables)
    assert (read["nodes"], read["numeric_attributes"]) == (12, 2)


def test_tokens_are_a_list_and_a_guess_has_a_comment(draft, tmp_path):
    assert draft(KINDS["types in the header"][0])[1]["attributes"] == 2
    text, _ = draft(KINDS["keys by other names"][0], "--force")
    assert "'learner_id' is guessed" in text


@pytest.mark.parametrize("saving", SAVINGS)
def test_dates_of_nodes_are_measurements_and_a_stray_word_is_named(draft, saving):
    cyclists = [(f"c{k}", day(11 * k), "unknown" if k == 4 else 30.5 + k) for k in range(15)]
    tables = {
        "cyclists.csv": ("cyclist_id,enrolled,paid", cyclists),
        "laps.csv": ("cyclist_id,track_id", [(f"c{k % 15}", f"t{k % 4}") for k in range(20)]),
    }
    text, read = draft(tables, saving=saving)
    assert read["numeric_attributes"] == read["attributes"] == 1 and "'unknown'" in text


def test_a_draft_holds_the_flags_that_it_was_read_with(draft, tmp_path):
    rows = "".join(f"g{k % 3};{k % 4 + 1};0{k + 1}/02/2020;1,25{k}\n" for k in range(8))
    (tmp_path / "sips.csv").write_text(f"guest_id;tea_id;day;cups\n{rows}?;1;01/01/2020;1,000\n")
    (tmp_path / "teas.csv").write_text("tea_id;name\n1;Grün\n2;Thé\n3;Grün\n4;Thé\n", "latin1")
    flags = ["--encoding", "latin1", "--date-order", "month-first", "--decimal", "comma"]
    _, read = draft(["sips.csv", "teas.csv"], *flags, "--drop-missing-ends")
    assert types(read) == {"guest": 3, "tea": 4} and read["time"]["last_text"] == "2020-08-02"


def test_tables_that_fit_nowhere_are_left_out_with_a_comment(draft):
    tables = KINDS["a second name"][0] | {
        "migrations.csv": ("version_id,note", [(20 + k, "done") for k in range(3)]),
        "empty.csv": ("id,name", []),
        "labels.csv": ("node,label", [(f"h{k}", k % 2) for k in range(3)]),
    }
    text, read = draft(tables)
    assert "migrations.csv is left out" in text and "empty.csv is left out" in text
    assert types(read) == {"hiker": 3, "hut": 5} and read["labelled_nodes"] == 3


@pytest.mark.parametrize("source", ["csv", "sqlite", "sqlite with keys"])
@pytest.mark.parametrize("name", ["formula1", "online_retail", "nyc_flights", "otc_ratings"])
def test_real_databases_get_their_keys_and_times(draft, real_database, name, source, tmp_path):
    database = real_database(name)
    files = database.files if source == "csv" else [database.to_sqlite(tmp_path, "keys" in source)]
    text, _ = draft(files)
    assert database.keys_in(text) == database.keys

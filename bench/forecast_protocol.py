"""Nine forecasts on four databases: their schemas, their periods and their scores.

A job's file has node,time,label for all periods. A model learns from the labels whose horizon had
ended when the period began. Each question may read the rows before its own time or, if the database
is frozen, only those before the period.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.metrics import mean_absolute_error, roc_auc_score

Table = dict[str, Any]


def table(file: str, kind: str, **keys: object) -> Table:
    return {"file": file, "type": kind} | keys


DRIVEN = {"raceId": "race", "driverId": "driver"}
BUILT = {"raceId": "race", "constructorId": "constructor"}
FLOWN = {"carrier": "carrier", "plane": "plane", "origin": "airport", "destination": "airport"}
DATABASES: dict[str, dict[str, list[Table]]] = {
    "formula1": {
        "nodes": [
            table("drivers", "driver", id="driverId"),
            table("constructors", "constructor", id="constructorId"),
            table("circuits", "circuit", id="circuitId"),
        ],
        "events": [
            table("races", "race", id="raceId", time="date", references={"circuitId": "circuit"}),
            table(
                "results", "result", time="date", references=DRIVEN | BUILT, categories="statusId"
            ),
            table("qualifying", "qualifying", time="date", references=DRIVEN | BUILT),
            table("standings", "standing", time="date", references=DRIVEN),
            table("constructor_results", "constructor_result", time="date", references=BUILT),
            table("constructor_standings", "constructor_standing", time="date", references=BUILT),
        ],
    },
    "online_retail": {
        "nodes": [
            table("customers", "customer", id="customer"),
            table("products", "product", id="product", text="description"),
        ],
        "events": [
            table(
                "invoices",
                "invoice",
                id="invoice",
                time="time",
                references={"customer": "customer"},
            ),
            table("lines", "line", references={"invoice": "invoice", "product": "product"}),
        ],
    },
    "nyc_flights": {
        "nodes": [table(f"{kind}s", kind, id=kind) for kind in ("carrier", "plane", "airport")],
        "events": [
            table("weather", "weather", time="time", references={"airport": "airport"}),
            table("flights", "flight", id="flight", time="scheduled", references=FLOWN),
            table("departures", "departure", time="time", references={"flight": "flight"}),
        ],
    },
    "otc_ratings": {
        "nodes": [table("users", "user", id="user")],
        "events": [
            table(
                "ratings",
                "rating",
                id="id",
                time="time",
                outcomes="rating",
                references={"source": "user", "target": "user"},
            )
        ],
    },
}


def toml_value(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{ " + ", ".join(f"{key} = {json.dumps(each)}" for key, each in value.items()) + " }"


@dataclass(frozen=True)
class Job:
    name: str
    database: str
    kind: str  # the type that has the labels
    metric: str
    horizon: str
    periods: tuple[str, str]  # when val and test begin

    def rows(self, data: Path, part: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The labels to learn from, and those of the part."""
        file = data / self.database / f"{self.name}.csv.gz"
        rows = pd.read_csv(file, dtype={"node": str})
        rows["time"] = pd.to_datetime(rows["time"], format="ISO8601")
        val, test = map(pd.Timestamp, self.periods)
        start, end = (val, test) if part == "val" else (test, pd.Timestamp.max)
        known = rows["time"] + pd.Timedelta(self.horizon.replace("d", "D")) <= start
        return rows[known], rows[(rows["time"] >= start) & (rows["time"] < end)]

    def schema(self, data: Path, work: Path, end: pd.Timestamp | None = None) -> Path:
        """Writes the tables and their schema. With `end`, the events from then on are left out."""
        lines = []
        for section, tables in DATABASES[self.database].items():
            for each in tables:
                file = data / self.database / f"{each['file']}.csv.gz"
                rows = pd.read_csv(file, dtype=str, keep_default_na=False)
                if end is not None and "time" in each:
                    rows = rows[pd.to_datetime(rows[each["time"]], format="ISO8601") < end]
                rows.to_csv(work / f"{each['file']}.csv", index=False)
                keys = each | {"file": f"{each['file']}.csv"}
                lines += [f"[[{section}]]", *(f"{k} = {toml_value(v)}" for k, v in keys.items())]
        (work / "graph.toml").write_text("\n".join(lines) + "\n")
        return work / "graph.toml"

    def flags(self) -> list[str]:
        kind = "number" if self.metric == "MAE" else "class"
        return ["--label-type", self.kind, "--label-kind", kind, "--horizon", self.horizon]

    def score(self, asked: pd.DataFrame, answers: pd.DataFrame) -> float:
        """`answers` are in the order of `asked`."""
        if self.metric == "MAE":
            return float(mean_absolute_error(asked["label"], answers["median"]))
        return float(roc_auc_score(asked["label"], answers["probability"]))


SEASONS, SHOP, TRADES = ("2005", "2010"), ("2011-08-11", "2011-10-10"), ("2013-04", "2013-10")
JOBS = {
    job.name: job
    for job in [
        Job("f1_dnf", "formula1", "driver", "AUC", "30d", SEASONS),
        Job("f1_top3", "formula1", "driver", "AUC", "30d", SEASONS),
        Job("f1_position", "formula1", "driver", "MAE", "60d", SEASONS),
        Job("retail_churn", "online_retail", "customer", "AUC", "60d", SHOP),
        Job("retail_spend", "online_retail", "customer", "MAE", "60d", SHOP),
        Job(
            "retail_demand", "online_retail", "product", "MAE", "28d", ("2011-08-19", "2011-10-14")
        ),
        Job("flight_late", "nyc_flights", "flight", "AUC", "135min", ("2013-05", "2013-06")),
        Job("otc_flagged", "otc_ratings", "user", "AUC", "90d", TRADES),
        Job("otc_distrust", "otc_ratings", "rating", "AUC", "1s", TRADES),
    ]
}

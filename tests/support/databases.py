"""The real databases beside the checkout, with the keys and times of their protocol."""

import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import tomllib


class RealDatabase:
    def __init__(self, shared, name):
        self.tables = runpy.run_path(str(shared / "reference" / "forecast_jobs.py"))["SCHEMAS"][
            name
        ]
        self.files = [shared / "data" / name / f"{table}.csv.gz" for table in self.tables]
        self.keys = {name: (each.key, each.time, each.links) for name, each in self.tables.items()}

    def frames(self):
        for name, file in zip(self.tables, self.files, strict=True):
            yield name, pd.read_csv(file, low_memory=False)

    def constraints(self, name):
        table = self.tables[name]
        primary = [f'PRIMARY KEY ("{table.key}")'] if table.key else []
        foreign = (
            f'FOREIGN KEY ("{column}") REFERENCES {to}' for column, to in table.links.items()
        )
        return [*primary, *foreign]

    def to_sqlite(self, folder, with_keys):
        with closing(sqlite3.connect(folder / "real.db")) as database:
            for name, frame in self.frames():
                columns = pd.io.sql.get_schema(frame, name).rstrip(") \n")
                database.execute(", ".join([columns, *self.constraints(name) * with_keys]) + ")")
                frame.to_sql(name, database, index=False, if_exists="append")
        return folder / "real.db"

    @staticmethod
    def keys_in(schema):
        """The same from the text of a schema."""
        parsed = tomllib.loads(schema)
        assert "links" not in parsed
        entries = parsed["nodes"] + parsed["events"]
        table_of = {
            each["type"]: each.get("table") or Path(each["file"]).name.partition(".")[0]
            for each in entries
        }
        return {
            table_of[each["type"]]: (
                each.get("id"),
                each.get("time"),
                {column: table_of[to] for column, to in each.get("references", {}).items()},
            )
            for each in entries
        }

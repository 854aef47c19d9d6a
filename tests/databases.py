"""Runs a query over a frame on real databases. PostgreSQL is a server of the tests' own, on a private socket."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pandas as pd
import psycopg
from psycopg import sql

INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
_TYPES = {"i": "bigint", "f": "double precision", "b": "boolean", "M": "timestamp"}


@contextmanager
def postgres_server():
    """Yields a connection. PostgreSQL refuses to run as root, so root runs it as its own user."""
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(INITDB).resolve().with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--username=test", "--auth=trust")
        run("pg_ctl", "start", "--wait", "--log=log", f"--options=-k {folder} -h '' -F -c jit=off")
        try:
            with psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def _frame(cursor):
    return pd.DataFrame(cursor.fetchall(), columns=[each[0] for each in cursor.description])


def on_duckdb(query, frame):
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.register("new_rows", frame)
        return _frame(connection.execute(query))


def on_sqlite(query, frame):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("new_rows", connection, index=False)
        return _frame(connection.execute(query))


def on_postgres(connection, query, frame):
    columns = [
        sql.SQL("{} {}").format(sql.Identifier(name), sql.SQL(_TYPES.get(kind.kind, "text")))
        for name, kind in frame.dtypes.items()
    ]
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(sql.SQL("CREATE TABLE new_rows ({})").format(sql.SQL(", ").join(columns)))
        with cursor.copy("COPY new_rows FROM STDIN") as copy:
            for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
                copy.write_row(row)
        return _frame(cursor.execute(query))

"""Dumps of a real PostgreSQL, which listens on a socket in its own folder and nowhere else."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import hfile, import_text

TEXTS = ["plain", "", None, "\\N", "\\.", "a\tb\nc\r\nd\\", '"quoted", é 𝄞', "\b\f\v\x01\x1a", " "]


@pytest.fixture(scope="module")
def postgres():
    """Runs a client program and returns its output."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    folder = tempfile.mkdtemp()
    user = "postgres" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)

    def run(program, *args, stdin=None):
        environment = {"PGHOST": folder, "PGDATA": f"{folder}/data", "PGDATABASE": "postgres"}
        return subprocess.run(
            [programs / program, *args],
            input=stdin,
            stdout=subprocess.PIPE,
            check=True,
            user=user,
            cwd=folder,
            env=environment,
        ).stdout

    run("initdb", "--encoding=UTF8", "--no-locale", "--no-sync")
    run("pg_ctl", "start", "--log=log", f"--options=-k {folder} -c listen_addresses=")
    try:
        rows = json.dumps([{"id": n, "Free text": text} for n, text in enumerate(TEXTS)])
        script = f"""
            create table first (id int); insert into first values (99);
            create table notes (id int primary key, "Free text" text, price numeric default 1.10);
            insert into notes select * from json_to_recordset($${rows}$$)
                as (id int, "Free text" text);
        """
        run("psql", "--quiet", "--set=ON_ERROR_STOP=1", stdin=script.encode())
        yield run
    finally:
        run("pg_ctl", "stop", "--mode=immediate")
        shutil.rmtree(folder)


COPY = "--command=copy notes to stdout"


@pytest.mark.parametrize(
    ("dump", "options"),
    [
        (["pg_dump"], ["--copy-table", "notes"]),
        (["pg_dump", "--table=notes", "--data-only", "--compress=6"], []),
        (["psql", COPY], ["--input-format", "pgcopy", "--column-names", "id,Free text,price"]),
        (["psql", COPY + " (header)"], ["--input-format", "pgcopy"]),
        (["psql", COPY + " (format csv, header)"], ["--null", ""]),
    ],
)
def test_dump_comes_back_exactly(postgres, tmp_path, dump, options):
    import_text(tmp_path / "t", postgres(*dump), "--key", "id", *options)
    assert hfile("scan", tmp_path / "t").records == [
        {"id": str(n), "price": "1.10", **({} if text is None else {"Free text": text})}
        for n, text in enumerate(TEXTS)
    ]


def test_export_goes_back_exactly(postgres, tmp_path):
    import_text(tmp_path / "t", postgres("pg_dump", "--table=notes"), "--key", "id")
    postgres("psql", "--command=create table back (like notes)")
    exported = hfile("export", tmp_path / "t", "--null", "").data
    postgres("psql", "--command=copy back from stdin (format csv, header)", stdin=exported)
    back, notes = (
        postgres("psql", f"--command=copy (select * from {name} order by id) to stdout")
        for name in ("back", "notes")
    )
    assert back == notes


def test_partitioned_table(postgres, tmp_path):
    script = """
        create table ev (id int, v text) partition by range (id);
        create table ev_low partition of ev for values from (0) to (5);
        create table ev_high partition of ev default;
        insert into ev values (1, 'low'), (7, 'high');
    """
    postgres("psql", "--quiet", "--set=ON_ERROR_STOP=1", stdin=script.encode())
    dump = postgres("pg_dump", "--load-via-partition-root")
    options = "--key=id", "--copy-table=ev"
    cut = dump[: dump.rindex(b"COPY public.ev ")]
    assert "cut short" in import_text(tmp_path / "t", cut, *options, code=1)["error"]
    import_text(tmp_path / "t", dump, *options)
    assert hfile("export", tmp_path / "t").out == "id,v\n1,low\n7,high\n"

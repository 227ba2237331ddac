"""Mistakes that new users make: each is refused or warned of, with its remedy."""

import gzip
import os
import shutil
import subprocess

import pytest
from support import command, contents, hfile, import_text

PLANES = "maker,tail,seats,engine\nA,1,55,fan\nA,2,182,jet\nB,3,8,prop\n"


@pytest.fixture
def table(tmp_path):
    import_text(tmp_path / "db" / "t", PLANES, "--key", "maker,tail", "--type", "seats=i32")
    return tmp_path / "db" / "t"


@pytest.mark.parametrize(
    ("column", "value", "warning"),
    [
        ("'d','engin'", "jet", "d:engin, which no row has; did you mean 'd', 'engine'?"),
        ("'cf','engine'", "jet", "cf:engine, which no row has; did you mean 'd', 'engine'?"),
        ("'d','maker'", "A", "part of the key"),
        ("'d','seats'", "55", "holds i32 in binary"),
        ("'d','engine'", "jet", None),
    ],
)
def test_a_filter_that_cannot_mean_what_it_says(table, column, value, warning):
    text = f"PageFilter(9) AND SingleColumnValueFilter({column},=,'binary:{value}')"
    err = hfile("scan", table, "--filter", text).err
    assert warning in err if warning else err == ""


@pytest.mark.parametrize("option", [("--type", "engine=i32"), ("--map", "engine=d:motor")])
def test_a_copy_cannot_pretend_to_convert_a_column(table, tmp_path, option):
    result = hfile("import", table, *option, "-o", tmp_path / "new", code=2)
    assert "to store 'engine' another way" in result.err and not (tmp_path / "new").exists()


def test_a_renamed_column_in_an_append(table):
    def warnings(text):
        return import_text(table, text, "--append")["warnings"]

    assert warnings("maker,tail,seats,engine,year\nC,4,1,jet,1999\n") == []
    assert warnings("maker,tail,owner\nC,4,me\n") == []
    [warning] = warnings("maker,tail,seats,motor\nC,5,1,jet\n")
    assert "new column, 'motor', and lacks the table's 'engine'" in warning


def test_a_dry_run_fails_where_the_replace_would(table):
    one_row = "maker,tail\nA,1\n"
    report = import_text(table, one_row, "--replace", "--dry-run", code=1)
    assert "would replace 3 rows with 1" in report["error"]
    assert import_text(table, one_row, "--replace", "--dry-run", "--max-shrink", 70)["rows"] == 1


def test_delete_tells_of_keys_without_a_row(table):
    report = hfile("delete", table, "A|1", "A|7", "-", "--json", stdin="B|3\nB|8\n").report
    assert (report["keys"], report["rows"], report["missing"]) == (4, 2, 2)
    assert report["warnings"] == ["2 keys had no row, such as 'A|7'"]
    assert hfile("delete", table, "A|2", "A|2").err == "Deleted 1 row\n"


def test_a_put_without_its_key(tmp_path):
    import_text(tmp_path / "t", PLANES, "--key", "tail")
    assert "taken for the row's key" in hfile("put", tmp_path / "t", "seats=1", "engine=x").err
    assert "warning" not in hfile("put", tmp_path / "t", "a=1", "engine=x").err


def test_alter_says_when_it_adds_a_family(table):
    assert "Added the family 'dd'" in hfile("table", "alter", table, "--family", "dd:ttl=1d").err
    assert "Added" not in hfile("table", "alter", table, "--family", "dd:ttl=2d").err


def test_describe_shows_the_options_that_an_import_inherits(table):
    assert "Import" not in hfile("table", "describe", table).out
    import_text(table, PLANES, "--replace", "--null", "N A", "--flatten")
    assert "\nImport      --null 'N A' --flatten\n" in hfile("table", "describe", table).out
    assert hfile("table", "describe", table, "--json").report["import"]["null"] == "N A"


def test_a_copy_does_not_call_its_cells_records(table, tmp_path):
    assert hfile("import", table, "-o", tmp_path / "new").err.startswith("Imported 3 rows, 6 cells")


def test_advise_finds_a_key_that_would_lose_records():
    found = hfile("advise", "-", "--key", "maker", stdin=PLANES).out
    assert "warn     unique key    1 duplicate among 3 records\n" in found


@pytest.mark.parametrize("first_line_ends", ["[\n{A},\n", "[{A},\n"])
@pytest.mark.parametrize("path", ["features", ".features[]", "$.features[*]"])
def test_geojson_with_a_feature_a_line(tmp_path, first_line_ends, path):
    text = '{"bbox":[1,2],"features":' + first_line_ends.replace("A", '"id":1') + '{"id":2}]}\n'
    error = import_text(tmp_path / "t", text, "--key", "id", code=1)["error"]
    assert "inside 'features', give that as --json-path" in error
    assert import_text(tmp_path / "t", text, "--key", "id", "--json-path", path)["rows"] == 2


NEW = "import - --key tail -o new"


@pytest.mark.parametrize(
    ("line", "stdin", "code", "remedy"),
    [
        (f"{NEW} --type seats=i32", PLANES + "B,4,NA,jet\n", 1, "as --null; --max-errors N"),
        (f"{NEW} --drop seats,engine", PLANES, 1, "one column each"),
        (f"{NEW} --family d,e", PLANES, 2, "repeat it for more families"),
        (f"{NEW} --region-size 10", PLANES, 2, "'10' would be bytes"),
        (NEW, "a\td\tq\t5\tPut\tv\n", 1, "--input-format cells"),
        (NEW, "ARROW1\0\0\xff", 1, "this is Arrow"),
        (NEW, "SQLite format 3\0", 1, "this is an SQLite database"),
        ("import - --append -o db/typo", PLANES, 2, "no table to append to"),
        ("import - --key tail -o -", PLANES, 2, "hfile pack"),
        ("import - --key tail -o db/t/inner", PLANES, 1, "inside another table"),
        ("load db/t db/t/inner", "", 1, "inside another table"),
        ("import db/t db/t -o new", "", 2, "must be the only input"),
        ("import file:///nowhere.csv --key tail -o new", "", 1, "pipe the data"),
        ("scan db", "", 1, "name one of them, such as db/t"),
        ("get db/t A", "", 2, "as in 'maker|tail'"),
    ],
)
def test_a_refusal_names_the_remedy_and_changes_nothing(table, tmp_path, line, stdin, code, remedy):
    before = contents(tmp_path)
    assert remedy in hfile(*line.split(), stdin=stdin, code=code, cwd=tmp_path).err
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["scan", "export", "inspect", "splits"])
def test_input_given_as_a_source(tmp_path, command):
    (tmp_path / "planes.csv").write_text(PLANES)
    assert "need `hfile import` first" in hfile(command, tmp_path / "planes.csv", code=1).err


def test_a_filter_written_as_a_comparison(table):
    error = hfile("scan", table, "--filter", "engine = jet", code=2).err
    assert "SingleColumnValueFilter('d', 'engine', =, 'binary:VALUE', true, true)" in error


def test_an_output_without_its_option(table):
    assert "put -o before it" in hfile("export", table, "out.csv", code=2).err
    assert "-o" not in hfile("export", table, "more", "-o", "out.csv", code=2).err


def test_a_range_in_the_order_of_time_under_revtime(tmp_path):
    import_text(tmp_path / "t", "at,v\n2026-01-15,x\n", "--key", "at:revtime")
    err = hfile("scan", tmp_path / "t", "--start", "2026-01", "--stop", "2026-02").err
    assert "the later time is the start" in err


def test_an_option_is_not_taken_for_the_value_before_it(table):
    before = contents(table)
    options = "--replace", "-o", table, "--load-id", "--dry-run"
    assert "--load-id needs a value" in hfile("import", "-", *options, stdin=PLANES, code=2).err
    assert contents(table) == before
    assert hfile("scan", table, "--prefix=--reverse", "--null", "--", "--count").out == "0\n"


def test_a_value_is_not_taken_for_a_call_for_help(tmp_path):
    assert import_text(tmp_path / "t", "id,a\n1,-h\n", "--key", "id", "--null", "-h")["rows"] == 1
    assert hfile("import", "--bad", "--json", "--key", "--help").out == hfile("help", "import").out


def test_a_mistyped_qualifier(table):
    for words in (["scan", table], ["delete", table, "A|1"]):
        err = hfile(*words, "--columns", "d:engin").err
        assert "no row has the column d:engin; did you mean 'd:engine'?" in err
        assert "warning" not in hfile(*words, "--columns", "d:engine").err


def test_the_empty_qualifier_is_not_the_family(table):
    hfile("put", table, "A|1", "d:=x")
    assert hfile("get", table, "A|1", "--columns", "d:").records[0]["d:"] == "x"
    hfile("delete", table, "A|1", "--columns", "d:")
    assert hfile("get", table, "A|1").out == '{"maker":"A","tail":"1","seats":55,"engine":"fan"}\n'


def test_a_write_that_a_future_cell_outranks(table):
    hfile("put", table, "A|1", "engine=future", "--timestamp", "2999-01-01")
    for words, warns in [
        (["put", table, "A|1", "engine=now"], True),
        (["put", table, "A|1", "seats=1"], False),
        (["delete", table, "A|1", "--columns", "seats"], False),
        (["delete", table, "A|1", "A|2"], True),
    ]:
        assert ("in 1 row, such as 'A|1', cells dated in the future" in hfile(*words).err) == warns
    assert hfile("get", table, "A|1").records[0]["engine"] == "future"


@pytest.mark.parametrize("name", ["_table.json", "d/new.csv", ".state/x"])
def test_an_output_inside_another_table(table, tmp_path, name):
    import_text(tmp_path / "other", PLANES, "--key", "tail")
    before = contents(table)
    (tmp_path / "link").symlink_to(table / name)
    for path in (table / name, tmp_path / "link"):
        assert "part of the table" in hfile("export", tmp_path / "other", "-o", path, code=2).err
    assert contents(table) == before


def test_a_page_of_advice_in_place_of_an_input(tmp_path):
    (tmp_path / "planes.csv").write_text(PLANES)
    hfile("advise", tmp_path, "--key", "tail", "--html", tmp_path / "planes.csv", code=2)
    assert (tmp_path / "planes.csv").read_text() == PLANES


def test_a_closed_pipe_for_rejects_fails_the_import(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    words = "import", "-", "--key", "id", "-o", tmp_path / "t", "--max-errors", 1
    result = subprocess.run(
        command(*words, "--rejects", "-"),
        input=b"id,a\n1,x\nbad\n",
        stdout=writing,
        stderr=subprocess.PIPE,
    )
    os.close(writing)
    assert result.returncode == 1 and b"Broken pipe" in result.stderr
    assert not (tmp_path / "t").exists()


def test_an_empty_compressed_file_is_a_failed_upload(table, tmp_path):
    (tmp_path / "feed.csv.gz").write_bytes(b"")
    assert (
        "cut short"
        in hfile("import", tmp_path / "feed.csv.gz", "--append", "-o", table, code=1).err
    )
    (tmp_path / "feed.csv.gz").write_bytes(gzip.compress(b""))
    hfile("import", tmp_path / "feed.csv.gz", "--append", "-o", table)


def test_split_points_of_files_without_a_manifest(tmp_path):
    import_text(tmp_path / "t", PLANES, "--key", "tail", "--regions", 3)
    shutil.copytree(tmp_path / "t" / "d", tmp_path / "loose" / "d")
    assert hfile("splits", tmp_path / "loose").out == "2\n3\n"


@pytest.mark.parametrize(("time", "remedy"), [(1_800_000_000, "add 000"), (18 * 10**17, "cut its")])
def test_a_time_in_another_unit(table, time, remedy):
    assert remedy in hfile("scan", table, "--time-range", f"{time},").err
    assert remedy in hfile("scan", table, "--time-range", f",{time}").err
    assert remedy in hfile("put", table, "A|1", "seats=1", "--timestamp", time).err
    assert remedy in hfile("delete", table, "A|1", "--timestamp", time).err
    assert hfile("scan", table, "--time-range", "1000,1800000000000").err == ""


def test_a_clock_in_nanoseconds_purges_nothing(table):
    hfile("table", "alter", table, "--ttl", "90d")
    assert "nanoseconds" in hfile("compact", table, "--now", 18 * 10**17, code=2).err
    assert "add 000" in hfile("scan", table, "--now", 1_800_000_000).err
    assert hfile("scan", table, "--count").out == "3\n"


def test_a_url_as_the_place_to_write(table, tmp_path):
    before = contents(tmp_path)
    for words in ["import", "-o"], ["compact", "-o"], ["export", "-o"], ["load"]:
        result = hfile(words[0], table, *words[1:], "hdfs://host/t", code=2, cwd=tmp_path)
        assert "is a URL" in result.err and contents(tmp_path) == before


def test_a_table_deep_inside_another(table):
    before = contents(table)
    for name in ("d/t", ".state/staged/t", "new/deeper/t"):
        assert (
            "inside another" in import_text(table / name, PLANES, "--key", "tail", code=1)["error"]
        )
    assert contents(table) == before
    assert import_text(table / ".." / "beside", PLANES, "--key", "tail")["rows"] == 3


def test_two_spellings_of_a_column_where_no_input_can_tell(table, tmp_path):
    shutil.copytree(table / "d", tmp_path / "bare" / "d")
    for words in (["table", "create", tmp_path / "u"], ["scan", tmp_path / "bare"]):
        options = "--key", "id", "--map", "Cost=d:seats", "--type", "cost=i32"
        assert "both 'Cost' and 'cost'" in hfile(*words, *options, code=2).err
    hfile("table", "create", tmp_path / "u", *options, "--map", "cost=d:other")


def test_a_row_that_only_lacks_the_column(table):
    hfile("delete", table, "A|1", "--columns", "engine")
    assert "a cell of those asked for" in hfile("get", table, "A|1", "--columns=engine", code=3).err

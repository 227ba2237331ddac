"""Feeds that come late or twice, and the options of a nightly job."""

from support import contents, hfile, import_text


def test_a_late_feed_stays_deleted_where_deleted_cells_are_kept(tmp_path):
    table = tmp_path / "t"
    options = "--key=id", "--timestamp-column=at", "--delete-if=op=D", "--keep-deleted-cells=ttl"
    import_text(table, "op,id,at,v\nI,1,2026-12-20,secret\n", *options, "--compression=none")
    import_text(table, "op,id,at,v\nD,1,2026-12-22,\n", "--append")
    [warning] = hfile("compact", table, "--drop-history", "--json").report["warnings"]
    assert "add --keep-deleted-cells=false" in warning
    import_text(table, "op,id,at,v\nU,1,2026-12-21,late\n", "--append")
    hfile("get", table, 1, code=3)
    assert (
        "warning" not in hfile("compact", table, "--drop-history", "--keep-deleted-cells=false").err
    )
    assert not any(b"secret" in (data or b"") for data in contents(table).values())


def test_a_rekey_in_place_remembers_the_loads(tmp_path):
    table = tmp_path / "t"
    for day in ("monday", "tuesday"):
        import_text(table, f"id,v\n1,{day}\n", "--key=id", "--append", "--load-id", day)
    rekey = "import", table, "--transform=salt:4", "--replace", "--load-id=salt", "-o", table
    assert [hfile(*rekey, "--json").report["repeated"] for _ in range(2)] == [False, True]
    assert import_text(table, "id,v\n1,monday\n", "--append", "--load-id=monday")["repeated"]
    assert hfile("get", table, 1).records == [{"id": "1", "v": "tuesday"}]


def test_options_that_do_less_than_they_seem_to(tmp_path):
    def append(*options):
        return hfile(
            "import",
            "-",
            "--key=id",
            "--append",
            "-o",
            tmp_path / "t",
            *options,
            stdin="id,v\n1,x\n",
        ).err

    assert not any("history" in append("--keep=3") for _ in range(5))
    assert "history is cut from 3 earlier generations to 1" in append()
    assert "history" not in append()
    assert "guards only a replace" in append("--max-shrink=10")


def test_an_empty_load_id_would_make_every_feed_a_repeat(tmp_path):
    report = import_text(tmp_path / "t", "id\n1\n", "--key=id", "--load-id=", code=2)
    assert "needs some text" in report["error"]


def test_a_new_region_size_takes_effect_at_the_next_compaction(tmp_path):
    table = tmp_path / "t"
    text = "id,v\n" + "".join(f"{n},{n * n}\n" for n in range(20_000))
    import_text(table, text, "--key=id", "--block-size=4K")
    before = hfile("export", table).out
    hfile("table", "alter", table, "--region-size=64K")
    assert hfile("compact", table, "--json").report["regions"] > 1
    assert hfile("export", table).out == before


def test_the_advice_for_changing_a_type_loses_nothing(tmp_path):
    table = tmp_path / "t"
    import_text(table, '{"id":1,"n":5,"b":true,"o":{"a":1}}\n{"id":2,"n":6}\n', "--key=id")
    before = hfile("scan", table).out
    error = import_text(table, '{"id":3,"n":7}', "--append", "--type=n=i32", code=1)["error"]
    assert "`hfile export --format jsonl`" in error
    import_text(table, hfile("export", table, "--format=jsonl").out, "--replace", "--type=n=i32")
    assert hfile("scan", table).out == before

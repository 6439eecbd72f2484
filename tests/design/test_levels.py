import glob
import random
from pathlib import Path

import pytest
from support import design_of

from tuiexp.design.levels import file_patterns
from tuiexp.design.levels.arguments import unsplit_options, with_options_split
from tuiexp.design.levels.reading import level_remarks, read_factor
from tuiexp.design.levels.typed_text import as_typed, typed_levels, typed_value
from tuiexp.errors import InputError
from tuiexp.store.folder import open_run
from tuiexp.store.trials import load_trials
from tuiexp.store.upgrade import Upgrade


def levels(raw):
    return read_factor("m", raw, Path.cwd()).levels


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("1..301 step 100", (1, 101, 201, 301)),
        ("1..350 STEP 100", (1, 101, 201, 301)),
        ("0.1..0.3 step 0.1", (0.1, 0.2, 0.3)),
        ("0..1 step 0.5", (0.0, 0.5, 1.0)),
        ("64..512 x2", (64, 128, 256, 512)),
        ("1e3..1e5 x10", (1000, 10_000, 100_000)),
        ("3..1 step -1", (3, 2, 1)),
        ("-1..1", (-1, 0, 1)),
        ("1, 10..30 step 10", (1, 10, 20, 30)),
        ("mtf, 'a,b', \"007\"", ("mtf", "a,b", "007")),
        (["1..3", "*"], ("1..3", "*")),
        (7, (7,)),
        ("1k..16M x4", tuple(4**power for power in range(5, 13))),
        ("512..2KiB step 0.5k", (512, 1024, 1536, 2048)),
        ("1.5G..3G *2", (3 << 29, 3 << 30)),
        ("128k, 1M", ("128k", "1M")),
        ("a1e7df5, 0412345, 12345e2, 41e2345", ("a1e7df5", "0412345", "12345e2", "41e2345")),
        ("a1e7, 12e3, 1234", ("a1e7", "12e3", "1234")),
        ("1e3, 25e6, 10000e3, auto", (1e3, 25e6, 1e7, "auto")),
        ("1000, 2000, dead", (1000, 2000, "dead")),
        ("3.9, 3.10", ("3.9", "3.10")),
        ("3.10, 3.11, 3.12", ("3.10", "3.11", "3.12")),
        ("0.8, 0.10", ("0.8", "0.10")),
        ("1.10, 1.25, 1.5", (1.1, 1.25, 1.5)),
        ("0.1, 0.15, 0.20", (0.1, 0.15, 0.2)),
        ("0.10, 0.11, 1.50, 1.75", (0.1, 0.11, 1.5, 1.75)),
        ([["-O3", "-g"], [], "-O0"], ("-O3 -g", "none", "-O0")),
    ],
)
def test_forms(raw, expected):
    assert repr(levels(raw)) == repr(expected)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("1..9 step 0", "step is zero"),
        ("9..1", "never leads"),
        ("0..64 x2", "never leads"),
        ("1..64 x1", "never leads"),
        ("0.1..0.9", "needs a step"),
        ("1..x", "not a range"),
        ("1..1e18", "over 100,000 levels"),
        ("1..1e9 x1.0000001", "over 100,000 levels"),
        ([], "no levels"),
        ("", "no levels"),
        ([1, 1.0], "repeated"),
        ([1, "1"], "repeated"),
        (["a", " "], "empty"),
        ([[[1]]], "not a value"),
        ("1k..2k y2", "not a range"),
        ([float("nan")], "not a finite"),
        ("nowhere/*.txt", "no file matches"),
    ],
)
def test_refusals(raw, cause):
    with pytest.raises(InputError, match=cause):
        levels(raw)


def test_a_pattern_lists_files_in_natural_order():
    Path("in/folder.txt").mkdir(parents=True)
    for name in ("g10.txt", "g2.txt", "other.bin"):
        Path("in", name).touch()
    assert levels("in/*.txt") == ("in/g2.txt", "in/g10.txt")


def test_any_level_can_be_typed():
    chance = random.Random(1)
    for _ in range(2000):
        quote = chance.choice("'\"")
        word = "".join(chance.choices(f"ab1.,* -e{quote}", k=chance.randint(1, 6)))
        value = chance.choice([word, word, chance.random(), chance.randint(-9, 9), True, 1e-7])
        assert repr(typed_value(as_typed(value))) == repr(value)
        line = ", ".join(as_typed(item, listed=True) for item in (value, "x", value))
        assert repr(typed_levels(line)) == repr([value, "x", value]), line


def make_files(*names):
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.touch()


@pytest.mark.parametrize(
    "pattern",
    [
        "t/**",
        "**/*.txt",
        "./t/*/?.txt",
        "t/**/b/**/*",
        "t/.*",
        "t/[ab]/*",
        "*/a/../x*",
        "t/**/**/y*",
    ],
)
def test_patterns_match_as_glob_does(pattern):
    make_files("t/x.txt", "t/.x.txt", "t/a/y.txt", "t/a/b/z.txt", "t/.c/w.txt", "u/v.txt")
    Path("t/b").symlink_to("../u")
    Path("t/gone.txt").symlink_to("nowhere")
    for start in ("", f"{Path.cwd()}/"):
        found = glob.glob(start + pattern, recursive=True)
        assert set(levels(start + pattern)) == {path for path in found if Path(path).is_file()}


def test_a_pattern_follows_no_link_loop():
    make_files("t/a/x.txt", "beside.txt")
    for name, target in {"up": "..", "again": "..", "out": "../..", "self": "self"}.items():
        Path("t/a", name).symlink_to(target)
    assert levels("t/**/*.txt") == ("t/a/x.txt",)


def test_an_endless_search_is_refused(monkeypatch):
    monkeypatch.setattr(file_patterns, "MAX_SECONDS", 0.05)
    for depth in range(30):
        Path(f"d{depth}").mkdir()
        for name in "ab":
            Path(f"d{depth}", name).symlink_to(f"../d{depth + 1}")
    with pytest.raises(InputError, match="too many folders to search"):
        levels("d0/**/*.txt")


def test_the_meaning_of_a_size_suffix_is_stated():
    (remark,) = level_remarks(design_of('indicators = "y"\n[factors]\nn = "1k..1M x4"\nm = "8k"'))
    assert "1k is 1,024" in remark


def test_options_in_one_level_can_be_split():
    factor = read_factor("flags", ["-O3 -D'a b'", "-O0", "two words", "- a dash"], Path())
    assert unsplit_options(factor.levels) == ["-O3 -D'a b'"]
    split = read_factor("flags", with_options_split(factor), Path())
    assert split.levels == factor.levels
    assert list(split.named.values()) == [("-O3", "-Da b"), "-O0", "two words", "- a dash"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1k..16M x4", ("1k..16M x4",)),
        ("a1e7df5, 0412345, 12345e2, 41e2345", ("a1e7df5", "0412345", 1234500.0, "41e2345")),
        ("3.9, 3.10, 1..2, 1k..2k, 'a,b'", (3.9, 3.1, 1, 2, "1k..2k", "a,b")),
        ("a1e7, 12e3, 1234", ("a1e7", 12000.0, 1234)),
        ("1..3, 0.5", (1, 2, 3, 0.5)),
    ],
)
def test_lines_of_format_1_keep_their_levels(line, expected):
    upgraded = Upgrade({"format": 1, "factors": {"m": line}}).document()
    factor = read_factor("m", upgraded["factors"]["m"], Path())
    assert repr(factor.levels) == repr(expected)
    assert repr(levels(factor.written or list(factor.levels))) == repr(expected)


def test_a_folder_of_format_1_opens_with_the_points_that_it_ran():
    Path("run").mkdir()
    Path("run/design.toml").write_text(
        'format = 1\ncommand = "echo {py} {n}"\nindicators = ["output_bytes"]\ntrials = 1\n'
        '[factors]\npy = "3.9, 3.10"\nn = "1k..4k x2"\n'
    )
    Path("run/trials.csv").write_text(
        "py,n,trial,status,output_bytes\n3.9,1k..4k x2,1,ok,14\n3.1,1k..4k x2,1,ok,14\n"
    )
    trials = load_trials(open_run(Path("run")))
    assert trials.points == [(3.9, "1k..4k x2"), (3.1, "1k..4k x2")] and len(trials.rows) == 2

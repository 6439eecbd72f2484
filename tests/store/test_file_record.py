"""The index of a file record, and the text of its points."""

import random

from tuiexp.store.file_record import (
    ALL_POINTS,
    FILES,
    Dependency,
    FileRecord,
    file_record_text,
    point_bits,
    points_in,
    read_file_record,
)


def test_the_inputs_of_some_points_are_those_that_a_scan_finds(tmp_path):
    rng, record = random.Random(1), FileRecord()
    for _ in range(400):
        name, points = f"f{rng.randrange(60)}", rng.sample(range(3000), rng.choice([0, 1, 2, 400]))
        assert list(points_in(point_bits(points))) == sorted(points)
        bits = ALL_POINTS if rng.random() < 0.02 else point_bits(points)
        record.add(Dependency(name, "output" if rng.random() < 0.1 else "contents", "", bits))
        asked = rng.sample(range(3000), 20)
        expected = sorted(one.name for one in record if one.points & point_bits(asked))
        assert sorted(one.name for one in record.of_points(asked)) == expected
    (tmp_path / FILES).write_bytes(file_record_text(record.rows()))
    assert read_file_record(tmp_path) == record.rows()

import pytest

from tuiexp.text import interval, number, printable, quantity


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [
        (15.2634, 0.44, "15.26"),
        (123456.7, 250, "123,457"),
        (0.414213562373095, 1e-17, "0.4142"),
        (10000000.2, 0.0062, "10,000,000.2000"),
        (1.0123e-6, 3e-8, "1.012e-06"),
        (float("nan"), None, "-"),
    ],
)
def test_numbers_show_the_digits_their_interval_supports(value, error, shown):
    assert number(value, error) == shown


def test_units_are_scaled():
    assert (quantity(0.00153, "s"), interval(2048, 4096, "B")) == ("1.53 ms", "[2.0, 4.0] KiB")


def test_escape_codes_are_spelled_out():
    assert printable("\x1b[2J\u202eé\n") == "\\x1b[2J\\u202eé\\n"


def test_an_intervals_end_keeps_its_sign():
    assert interval(-0.2247, -0.0047, sign=True) == "[-0.225, -0.005]"

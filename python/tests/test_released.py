"""What each release made public must stay."""

from pathlib import Path

from public_items import public_items

RELEASED = Path(__file__).parents[2] / "tests/released"


def test_every_released_class_method_and_parameter_is_still_there():
    records = list(RELEASED.glob("*/python-items"))
    assert records
    for record in records:
        assert set(record.read_text().splitlines()) - set(public_items()) == set()

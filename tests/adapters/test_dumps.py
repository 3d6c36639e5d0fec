from datetime import UTC, datetime
from pprint import pformat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retry_ladder._reading.adapters.dumps import read_dump

WORDS = st.text("ab'\"\\\n\t{}[]():,= é", max_size=40)
VALUES = st.recursive(
    st.none() | st.integers(-(10**9), 10**9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(
    st.dictionaries(WORDS, VALUES, max_size=4),
    st.sampled_from([repr, lambda value: pformat(value, width=30)]),
)
def test_what_python_printed_is_read_back(value, show):
    assert read_dump(f"{show(value)}; and more") == (value, True)


@given(st.dictionaries(WORDS, VALUES, max_size=4), st.data())
def test_no_part_passes_for_the_whole(value, data):
    printed = repr(value)
    assert not read_dump(printed[: data.draw(st.integers(1, len(printed) - 1))]).is_whole


def test_dates_and_flags_do_not_disturb_their_neighbours():
    dump = read_dump(
        f"kind='Pod' status={ ({'at': datetime(2026, 1, 1, tzinfo=UTC), 'ok': True, 'code': 3}) }"
    )
    assert (dump.text("kind"), dump.number("status.code"), dump.number("status.ok")) == ("Pod", 3, None)


@pytest.mark.parametrize("unit", ["{", "['", "\\'", "'a' ", "a", "9", ":", "a="])
def test_a_flood_of_anything_is_read(unit):
    assert not read_dump("{" + unit * 1_000_000).is_whole


def test_half_of_a_none_is_not_a_value():
    assert read_dump("{'deletion_timestamp': No").at("deletion_timestamp").value is None

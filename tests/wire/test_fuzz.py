"""No input raises out of a connection, leaves a request held, or hands the app text that cannot be stored."""

import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.wire.fuzz import GET_BLOCK, HTTP1_WORDS, converse
from tests.wire.rig import frame

steady = settings(deadline=None, derandomize=True, database=None)
moods = st.integers(0, 41)
streams = st.integers(0, 7)
frames = st.one_of(
    st.builds(frame, st.just(1), st.sampled_from([4, 5]), st.sampled_from([1, 3, 5]), st.just(GET_BLOCK)),
    st.builds(frame, st.sampled_from([3, 8]), st.just(0), streams, st.binary(min_size=4, max_size=4)),
    st.builds(frame, st.integers(0, 10), st.integers(0, 63), streams, st.binary(max_size=12)),
)


def pieces_of(words):
    return st.lists(st.lists(words, max_size=6).map(b"".join), max_size=6)


@steady
@given(pieces_of(st.sampled_from(HTTP1_WORDS) | st.binary(max_size=4)), moods)
def test_any_bytes_on_a_new_connection(pieces, mood):
    assert asyncio.run(converse(pieces, mood, http2=False)) == []


@steady
@given(pieces_of(frames), moods)
def test_any_frames_on_http2(pieces, mood):
    assert asyncio.run(converse(pieces, mood, http2=True)) == []

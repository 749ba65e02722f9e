"""The fuzzer's checks, briefly."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.hardening import fuzz

steady = settings(deadline=None, derandomize=True, database=None, max_examples=200)


def texts_of(words):
    return st.lists(st.sampled_from(words) | st.text(max_size=2), max_size=12).map("".join)


@steady
@given(texts_of(fuzz.ID_WORDS))
def test_any_text_as_a_resource_id(text):
    fuzz.check_id(text)


def test_every_short_path_to_what_is_routed_by_name():
    scopes = ("", *fuzz.ID_WORDS[:2], "".join(fuzz.ID_WORDS[:2]))
    for scope, provider, word, rest in product(
        scopes, ("", "/providers/Microsoft.Resources"), ("deployments", "operations", "tags", "locks"), ("", "/default")
    ):
        fuzz.check_id(f"{scope}{provider}/{word}{rest}")


@steady
@given(texts_of(fuzz.FILTER_WORDS))
def test_any_text_as_a_filter(text):
    fuzz.check_filter(text)


@pytest.mark.parametrize("value", ["", "0", "-1", "nan", "inf", "1e308", "9" * 400, "9" * 400 + "s", "[", "²"])
def test_an_edge_value_for_every_parameter_of_every_profile(value):
    for parameter in fuzz.parameters():
        fuzz.check_profile(parameter + value)

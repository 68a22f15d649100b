import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm.ask import Llm
from ideation_space_eval.llm.ledger import Ledger
from ideation_space_eval.llm.prices import Estimate
from ideation_space_eval.llm.prompt import Item, packed, pieces
from tests.llm.asking import BY_NINE, SINGLY, Grade, ask, estimate, items, values
from tests.stand_ins import openai
from tests.stand_ins.openai import error, saying, serve_openai
from tests.stand_ins.server import Reply


def test_answers_follow_their_items_whatever_the_batch_and_order(api, tmp_path):
    api.answer = lambda item: {"grade": int(item["text"].split()[1]) % 4}
    answers = ask(tmp_path, 40, BY_NINE, concurrency=4)
    assert [answer.value.grade for answer in answers] == [number % 4 for number in range(40)]
    assert len(api.calls) == 5
    assert sum(answer.cost for answer in answers) == pytest.approx(Ledger(tmp_path).spent())


def test_only_new_items_cost_and_repeats_are_asked_once(api, tmp_path):
    ask(tmp_path, 5, BY_NINE)
    Llm(LlmSettings(), tmp_path).ask(BY_NINE, items(7)[::-1] * 2)
    assert sorted(item["text"] for item in api.items()) == [f"paper {number}" for number in range(7)]


def test_stored_answers_need_no_key(api, tmp_path, monkeypatch):
    first = ask(tmp_path, 3)
    monkeypatch.delenv("OPENAI_API_KEY")
    assert ask(tmp_path, 3, spending_cap=0, concurrency=3, max_output_tokens=9, max_attempts=1) == first
    assert len(api.calls) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"model": "gpt-5.2"},
        {"reasoning_effort": "low"},
        {"temperature": 0},
        {"prompt": replace(SINGLY, name="relevance_v1")},
    ],
)
def test_what_can_change_a_reply_is_asked_anew(api, tmp_path, change):
    ask(tmp_path, reasoning_effort="none")
    ask(tmp_path, **{"reasoning_effort": "none"} | change)
    assert len(api.calls) == 2


def test_the_same_item_in_another_context_is_asked_anew(api, tmp_path):
    Llm(LlmSettings(), tmp_path).ask(SINGLY, [Item({"text": "a"}, {"topic": topic}) for topic in "xy"])
    assert len(api.calls) == 2


def test_another_endpoint_is_asked_anew(tmp_path, monkeypatch):
    ask(tmp_path)
    with serve_openai() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        ask(tmp_path)
    assert len(other.calls) == 1


@pytest.mark.parametrize("written", ["2", "2.0"])
def test_a_whole_number_is_read_either_way(api, tmp_path, written):
    api.faults = [saying(f'{{"item_1": {{"grade": {written}}}}}')]
    assert values(ask(tmp_path, max_attempts=1)) == [Grade(grade=2)]


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (openai.REFUSAL, "refused"),
        (openai.CUT_OFF, "cut off"),
        (saying(lambda good: good, "length"), "cut off"),
        (openai.FILTERED, "filtered"),
        (error(400, "Filtered.", "content_filter"), "filtered"),
        (error(400, "Too long.", "context_length_exceeded"), "too long"),
        (saying('{"item_1": {"grade": 12}}'), "invalid"),
        (saying("Paper 3 is unclear"), "invalid"),
        (saying("[2]"), "invalid"),
        (saying(None), "invalid"),
        (saying(lambda good: good | {"item_2": {"grade": 1}}), "invalid"),
        (Reply([]), "invalid"),
    ],
)
def test_unusable_reply_is_retried_then_stays_unanswered(api, tmp_path, fault, status):
    api.fault_for = lambda body: fault if "paper 0" in json.dumps(body) else None
    for _ in range(2):
        bad, good = ask(tmp_path, 2)
        assert (bad.value, bad.status, good.status, len(api.calls)) == (None, status, "answered", 3 + 1)


@pytest.mark.parametrize("raised", [{"max_output_tokens": 20_000}, {"max_attempts": 4}])
def test_a_raised_limit_asks_again_only_for_the_unanswered(api, tmp_path, raised):
    api.faults = [openai.CUT_OFF, None, openai.CUT_OFF, openai.CUT_OFF]
    assert ask(tmp_path, 2)[0].value is None
    assert all(values(ask(tmp_path, 2, **raised)))
    assert len(api.calls) == 5


def test_one_refused_item_does_not_sink_its_neighbours(api, tmp_path):
    api.fault_for = lambda body: openai.REFUSAL if "paper 4" in json.dumps(body) else None
    assert [answer.value is None for answer in ask(tmp_path, 9, BY_NINE)] == [n == 4 for n in range(9)]


@pytest.mark.parametrize(
    "fault",
    [
        error(500, "Invalid content."),
        error(400, "Past the context."),
        error(403, "Flagged."),
        openai.NO_CHOICES,
    ],
)
def test_an_item_that_the_server_fails_on_stops_no_run(api, tmp_path, fault):
    api.fault_for = lambda body: fault if "paper 1" in json.dumps(body) else None
    answers = ask(tmp_path, 3, BY_NINE)
    assert [answer.status for answer in answers] == ["answered", "refused", "answered"]
    api.calls.clear()
    assert (ask(tmp_path, 3, BY_NINE), api.calls) == (answers, [])


def test_an_item_whose_lost_calls_cost_money_is_not_paid_for_every_night(api, tmp_path):
    api.fault_for = lambda body: error(504, "Timeout.") if "paper 0" in json.dumps(body) else None
    for _ in range(2):
        with pytest.raises(IdeationError, match="504"):
            ask(tmp_path, 2, max_attempts=2)
    assert [answer.status for answer in ask(tmp_path, 2, max_attempts=2)] == ["refused", "answered"]


def test_only_the_skipped_item_is_asked_again(api, tmp_path):
    api.faults = [saying(lambda good: {name: good[name] for name in ("item_1", "item_3")})]
    assert all(values(ask(tmp_path, 3, BY_NINE)))
    assert api.items()[3:] == [{"text": "paper 1"}]


def test_items_share_a_call_only_with_their_own_context(api, tmp_path):
    asked = [Item({"text": str(number)}, {"topic": number % 2}) for number in range(4)]
    Llm(LlmSettings(concurrency=1), tmp_path).ask(BY_NINE, asked)
    assert [json.loads(call["messages"][1]["content"]) for call in api.calls] == [
        {"topic": 0, "items": {"item_1": {"text": "0"}, "item_2": {"text": "2"}}},
        {"topic": 1, "items": {"item_1": {"text": "1"}, "item_2": {"text": "3"}}},
    ]


def test_estimate_prices_only_what_is_not_stored_and_calls_nothing(api, tmp_path, monkeypatch):
    with monkeypatch.context() as keyless:
        keyless.delenv("OPENAI_API_KEY")
        before = estimate(tmp_path, 18, BY_NINE, reasoning_effort="none")
    assert (before.calls, api.calls, list(tmp_path.iterdir())) == (2, [], [])
    ask(tmp_path, 18, BY_NINE, reasoning_effort="none")
    assert 0.8 < before.cost / Ledger(tmp_path).spent() < 2
    assert estimate(tmp_path, 18, BY_NINE, reasoning_effort="none") == Estimate()
    assert estimate(tmp_path, 19, BY_NINE, reasoning_effort="none").calls == 1


def test_estimates_add_and_print():
    total = sum([Estimate(1, 1000, 20, 0.5), Estimate(2, 500, 10, 1.25)], Estimate())
    assert str(total) == "3 calls, about 1,500 input tokens and 30 output tokens, about $1.75"


def test_a_real_recorded_reply_is_read_and_priced(api, tmp_path, shared):
    body = json.loads((shared / "api-replies/openai/chat-completion.json").read_bytes())
    body["choices"][0]["message"]["content"] = '{"item_1": {"grade": 3}}'
    api.faults = [Reply(body)]
    (answer,) = ask(tmp_path)
    assert (answer.value.grade, answer.input_tokens) == (3, body["usage"]["prompt_tokens"])


@given(st.text("ab -\n", max_size=200), st.integers(1, 30))
def test_pieces_fit_and_lose_nothing(text, limit):
    parts = pieces(text, limit)
    assert parts and max(map(len, parts)) <= limit
    assert "".join("".join(parts).split()) == "".join(text.split())


@given(st.lists(st.integers(0, 20)), st.integers(1, 30), st.integers(1, 5))
def test_packing_keeps_order_and_limits(sizes, limit, most):
    groups = list(packed(zip(sizes, sizes, strict=True), limit, most))
    assert [size for group in groups for size in group] == sizes
    assert all(len(group) == 1 or (1 < len(group) <= most and sum(group) <= limit) for group in groups)

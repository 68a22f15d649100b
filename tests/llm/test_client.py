import json
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.llm.client import Client
from ideation_space_eval.llm.connection import Connection
from ideation_space_eval.llm.ledger import Ledger
from ideation_space_eval.llm.prices import KNOWN_PRICES, Usage, listed_price
from tests.llm.asking import ask, estimate, values
from tests.stand_ins import openai
from tests.stand_ins.openai import KEY, error
from tests.stand_ins.server import Reply

# Only output costs, so a call is booked at exactly $1.
DOLLAR_A_CALL = {"max_output_tokens": 1000, "prices": {"gpt-6-luna": {"input": 0, "output": 1000}}}


def using(tokens, stall_s=0):
    usage = {"prompt_tokens": 1, "completion_tokens": tokens}
    return lambda body: Reply(body | {"usage": usage}, stall_s=stall_s)


def wait_for_all(barrier):
    barrier.wait()


def start_asking(raw, count, concurrency):
    code = (
        "import signal, sys, pathlib; from tests.llm.asking import ask\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # background jobs ignore it
        f"ask(pathlib.Path(sys.argv[1]), {count}, concurrency={concurrency})"
    )
    root = Path(__file__).parents[2]
    return subprocess.Popen([sys.executable, "-c", code, raw], cwd=root, stderr=subprocess.PIPE, text=True)


def test_calls_are_in_flight_together(api, tmp_path):
    together = threading.Barrier(4, timeout=30)
    api.fault_for = lambda body: wait_for_all(together)
    assert all(values(ask(tmp_path, 8, concurrency=4)))
    assert len(api.calls) == 8


def test_cap_counts_calls_in_flight_and_earlier_runs(api, tmp_path):
    api.fault_for = lambda body: using(1000, stall_s=0.05)
    for _ in range(2):
        with pytest.raises(IdeationError, match=r"cap of \$3.50.*spent \$3.00.*`spending_cap`"):
            ask(tmp_path, 10, concurrency=8, spending_cap=3.5, **DOLLAR_A_CALL)
        assert (len(api.calls), Ledger(tmp_path).spent()) == (3, 3)
    assert all(values(ask(tmp_path, 10, concurrency=8, spending_cap=10, **DOLLAR_A_CALL)))
    assert len(api.calls) == 10


def test_cap_waits_for_bookings_to_settle_before_it_stops(api, tmp_path):
    api.fault_for = lambda body: using(10)
    assert all(values(ask(tmp_path, 20, concurrency=8, spending_cap=1.5, **DOLLAR_A_CALL)))
    assert Ledger(tmp_path).spent() == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("fault", "spent"),
    [
        (lambda body: Reply(body, is_cut_short=True), 1.1),
        (Reply("<html>Sign in</html>"), 1.1),
        (error(504, "Gateway timeout."), 1.1),
        (openai.RATE_LIMIT, 0.1),
        (openai.OVERLOADED, 0.1),
        (openai.NO_CHOICES, 0.1),
        (Reply(openai.NO_CHOICES.body | {"usage": {"prompt_tokens": 1, "completion_tokens": 200}}), 0.3),
        (lambda body: Reply(body | {"usage": {"prompt_tokens": 1, "total_tokens": 401}}), 0.4),
        (openai.without_usage, 1.0),
    ],
)
def test_passing_faults_are_retried_and_lost_calls_count_in_full(api, tmp_path, fault, spent):
    api.faults = [fault, using(100)]
    assert all(values(ask(tmp_path, **DOLLAR_A_CALL)))
    assert Ledger(tmp_path).spent() == pytest.approx(spent)


def test_timed_out_calls_count_in_full(api, tmp_path):
    api.fault_for = lambda body: using(1, stall_s=1)
    with pytest.raises(IdeationError, match="no reply in time"):
        ask(tmp_path, timeout_s=0.05, **DOLLAR_A_CALL)
    (row,) = Ledger(tmp_path).spending().to_pylist()
    assert (row["calls"], row["unconfirmed_calls"], row["cost"]) == (3, 3, 3)


@pytest.mark.parametrize(
    "fault", [openai.NO_QUOTA, error(402, "No credit.", 402), Reply(openai.NO_QUOTA.body)]
)
def test_exhausted_quota_stops_at_once_and_resumes(api, tmp_path, fault):
    api.faults = [None, None, fault]
    with pytest.raises(IdeationError, match="quota is exhausted"):
        ask(tmp_path, 5)
    assert len(api.calls) == 3
    assert all(values(ask(tmp_path, 5)))
    assert len(api.calls) == 6


@pytest.mark.parametrize(
    ("fault", "settings", "message", "calls"),
    [
        (openai.RETIRED, {}, "shut down", 1),
        (None, {"temperature": 0}, "temperature", 2),
        (error(500, "Down."), {}, "500", 6),
        (openai.NO_CHOICES, {}, "provider failed", 6),
        (Reply({"choices": [{"finish_reason": "error", "error": {"code": 503}}]}), {}, "503", 5),
        (Reply(openai.NO_QUOTA.body), {}, "quota", 1),
        (openai.OVERLOADED, {}, "503", 5),
        (openai.RATE_LIMIT, {}, "`concurrency`", 10),
    ],
)
def test_lasting_faults_stop_the_run_and_cost_nothing(api, tmp_path, fault, settings, message, calls):
    api.fault_for = lambda body: fault
    with pytest.raises(IdeationError, match=message):
        ask(tmp_path, 3, **settings)
    assert (len(api.calls), Ledger(tmp_path).spent()) == (calls, 0)
    assert estimate(tmp_path, 3, **settings).calls == 3


def test_an_endpoint_that_is_down_costs_nothing(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(IdeationError, match="cannot be reached"):
            ask(tmp_path, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
    assert Ledger(tmp_path).spent() == 0


def test_a_killed_run_keeps_three_answers_and_buys_two(api, tmp_path):
    unbroken = values(ask(tmp_path / "unbroken", 5))
    api.faults = [None, None, None, lambda body: process.kill() or Reply(body, stall_s=1)]
    process = start_asking(tmp_path, 5, concurrency=1)
    process.communicate(timeout=120)
    api.calls.clear()
    assert values(ask(tmp_path, 5)) == unbroken
    assert api.items() == [{"text": "paper 3"}, {"text": "paper 4"}]
    (row,) = Ledger(tmp_path).spending().to_pylist()
    assert (row["calls"], row["unconfirmed_calls"]) == (6, 1)


def test_ctrl_c_keeps_the_calls_in_flight_and_starts_no_more(api, tmp_path):
    def interrupt():
        process.send_signal(signal.SIGINT)
        said.append(process.stderr.readline())

    said = []
    in_flight = threading.Barrier(3, interrupt, timeout=120)
    api.fault_for = lambda body: wait_for_all(in_flight)
    process = start_asking(tmp_path, 10, concurrency=3)
    process.wait(120)
    process.stderr.close()
    assert "calls in flight" in said[0]
    assert (len(api.calls), estimate(tmp_path, 10).calls) == (3, 7)


@pytest.mark.parametrize("status", [200, 400, 401, 403, 413])
def test_an_echoed_key_is_neither_stored_nor_shown(api, tmp_path, capsys, status):
    api.faults = [error(status, f"Bad request from {KEY}."), openai.RETIRED]
    with pytest.raises(IdeationError) as caught:
        ask(tmp_path)
    assert caught.value.__context__ is None
    assert KEY not in f"{caught.value}{capsys.readouterr()}"
    assert all(KEY.encode() not in path.read_bytes() for path in tmp_path.iterdir())


@pytest.mark.parametrize("key", ["", "two\nlines", "wrong"])
def test_a_missing_or_bad_key_names_the_variable(api, tmp_path, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(IdeationError, match="OPENAI_API_KEY"):
        ask(tmp_path)
    assert (api.calls, Ledger(tmp_path).spent()) == ([], 0)


def test_a_local_model_needs_no_key_price_or_budget(api, tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    api.key = None
    assert all(values(ask(tmp_path, model="qwen3:8b", spending_cap=0)))
    assert api.calls[0]["max_tokens"] == 8000


@pytest.mark.parametrize(
    ("model", "url", "names"),
    [
        ("gpt-6-luna", "https://api.openai.com/v1", {"max_completion_tokens", "prompt_cache_options"}),
        ("gpt-5.2", "https://api.openai.com/v1", {"max_completion_tokens"}),
        ("gpt-6-luna", "https://llm.invalid/v1", {"max_completion_tokens"}),
        ("qwen3:8b", "http://llm.invalid:11434/v1", {"max_tokens"}),
    ],
)
def test_each_server_gets_the_options_that_it_reads(model, url, names):
    assert Connection(LlmSettings(model=model, base_url=url)).chat_options.keys() == names  # nothing is sent


def test_a_remote_model_needs_a_price(tmp_path):
    remote = {"model": "new", "base_url": "https://llm.invalid/v1"}  # only priced; nothing is sent
    with pytest.raises(IdeationError, match=r'\[llm.prices."new"\]'):
        estimate(tmp_path, **remote)
    assert estimate(tmp_path, **remote, prices={"new": {"input": 1, "output": 2}}).cost > 0


@pytest.mark.parametrize("url", ["localhost:11434", "http://me:secret@127.0.0.1/v1", "http://127.0.0.1:x"])
def test_a_malformed_endpoint_is_refused_without_being_shown(tmp_path, url):
    with pytest.raises(IdeationError, match="must be a URL") as caught:
        Client(LlmSettings(base_url=url), tmp_path)
    assert "secret" not in str(caught.value)


def test_prices_go_by_name_and_date_but_no_other_suffix():
    assert listed_price(LlmSettings(model="gpt-5.2-2025-12-11")) == KNOWN_PRICES["gpt-5.2"]
    assert listed_price(LlmSettings(model="gpt-5.2-pro")) is None


def test_cached_and_cache_written_tokens_are_parts_of_the_input():
    usage = Usage(3_000_000, 1_000_000, cached_tokens=1_000_000, cache_write_tokens=1_000_000)
    assert usage.cost(KNOWN_PRICES["gpt-6-luna"]) == pytest.approx(0.10 + 0.01 + 0.125 + 0.50)


def test_the_raw_reply_is_stored_as_received(api, tmp_path):
    api.faults = [lambda body: Reply(json.dumps(body | {"id": "as received"}, indent=3))]
    ask(tmp_path)
    assert b'\n   "id": "as received"' in (tmp_path / "llm.sqlite").read_bytes()


def test_a_damaged_ledger_stops_the_run_rather_than_buying_again(api, tmp_path):
    (tmp_path / "llm.sqlite").write_text("not a database" * 100)
    with pytest.raises(IdeationError, match="llm.sqlite.*backup"):
        ask(tmp_path)
    assert api.calls == []

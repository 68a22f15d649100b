from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from ideation_space_eval.config.sources import ServiceSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.http import ReplyTooLarge, connect
from tests.stand_ins.openreview import rate_limit
from tests.stand_ins.server import Reply, serve

pytest_plugins = ["tests.stand_ins.sample"]
GOOD = Reply({"answer": 42})


def ask(*replies, pause_s=0, max_bytes=1000, **settings):
    answers = iter(replies)
    with (
        serve(lambda _: next(answers)) as url,
        connect("It", url, pause_s, ServiceSettings(**settings)) as service,
    ):
        return service.ask("/", lambda reply: reply.json(), max_bytes)


def test_passing_faults_are_retried_with_doubling_waits(waits):
    faults = [
        Reply("Bad gateway", 502),
        Reply({}, stall_s=5),
        Reply({"a": 1}, is_cut_short=True),
        Reply('{"a"'),
        Reply({}, 408),
    ]
    assert ask(*faults, GOOD, timeout_s=1) == {"answer": 42}
    assert waits == [2, 4, 8, 16, 32]


def test_a_lasting_fault_names_the_service_and_its_last_answer(waits):
    with pytest.raises(IdeationError, match="It at .* failed 6 times, last with HTTP 500: Down.*resume"):
        ask(*[Reply({"message": "Down"}, 500)] * 6)


@pytest.mark.parametrize(
    "limit",
    [
        rate_limit,
        lambda: Reply("Retry later", 503, {"Retry-After": "3600"}),
        lambda: Reply(
            "", 429, {"Retry-After": format_datetime(datetime.now(UTC) + timedelta(hours=1), True)}
        ),
    ],
)
def test_a_rate_limit_is_waited_out_with_the_time_shown(limit, waits, capsys):
    assert ask(limit(), GOOD) == {"answer": 42}
    assert waits == [pytest.approx(3600, abs=30)]
    assert "rate limit is reached. Waiting" in capsys.readouterr().err


def test_a_rate_limit_without_an_end_outlasts_the_retries_but_not_the_longest_wait(waits):
    assert ask(*[Reply("Rate exceeded.", 429)] * 12, GOOD) == {"answer": 42}
    assert max(waits) == 600
    with pytest.raises(IdeationError, match="max_wait_s"):
        ask(*[Reply("Rate exceeded.", 429)] * 12, max_wait_s=60)


def test_requests_are_paced(waits):
    with serve(lambda _: GOOD) as url, connect("It", url, 300, ServiceSettings()) as service:
        for _ in range(3):
            service.ask("/", lambda reply: reply)
    assert waits == [pytest.approx(300, abs=5)] * 2


def test_a_reply_past_the_limit_is_refused():
    with pytest.raises(ReplyTooLarge):
        ask(Reply(b" " * 1001))

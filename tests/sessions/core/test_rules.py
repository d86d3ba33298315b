import pytest

from banco.envs import BancoError, Call, call
from tests.sessions.helpers import LOOK, SHIP, start


def test_the_last_turns_calls_run_before_the_limit_ends_the_session():
    session = start()
    for _ in range(11):
        session.play([LOOK])
    assert not session.over
    session.play([LOOK, SHIP])
    assert (session.log.end, session.log.verdict.passed) == ("turn_limit", True)
    with pytest.raises(BancoError, match="over"):
        session.play([LOOK])


def test_the_51st_call_of_a_turn_is_a_ko_and_changes_nothing():
    session = start()
    assert [result["esito"] for result in session.play([LOOK] * 50 + [SHIP])] == ["ok"] * 50 + ["ko"]
    assert session.play([SHIP])[0]["esito"] == "ok"


def test_a_ko_does_not_stop_the_calls_after_it():
    results = start().play([call("inventato"), Call("giacenze", '{"sku":'), SHIP])
    assert [result["esito"] for result in results] == ["ko", "ko", "ok"]


@pytest.mark.parametrize("end", ["error", "interrupted"])
def test_a_session_cut_short_has_no_grade_even_where_doing_nothing_passes(end):
    session = start("M7")
    session.stop(end)
    assert session.log.verdict is None


def test_the_mute_twin_records_what_it_withholds():
    base, mute = start(), start(mute=True)
    (told,) = base.play([call("inventato")])
    assert mute.play([call("inventato")]) == [{"esito": "ko"}]
    assert mute.log.steps[0].withheld == told["errore"]
    assert told["errore"] not in repr(mute.log.conversation())

from tests.drill.sentinel import KINDS, drill_sentinel


def test_frozen_replicas_and_failovers_lose_no_acknowledged_move_and_cost_no_miss():
    broken, _, crowd = drill_sentinel(seed=1, count=len(KINDS), light=True)
    assert broken == {}
    assert any(app.client.seconds_to_503 for app in crowd.apps)

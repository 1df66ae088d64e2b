import pytest

from tests.support.archived import finished
from tests.support.backups import Site
from tests.support.purging import run_workers
from tests.support.table import Table

MIDNIGHT = 1_580_515_200_000  # of 1 February 2020


def test_it_counts_and_then_purges_the_games_that_ended_before_the_date(site):
    archived, last, at_midnight = (finished(site, now=MIDNIGHT + ms) for ms in (-5000, -1, 0))
    live, elsewhere = Table(now=MIDNIGHT - 9000), finished(site, app="other")
    site.put(live)
    site.archive(archived.id)
    command = ("purge", "--app", "default", "--before", "2020-02-01")

    assert "Would purge 2 games" in site.run(*command).output and site.game(archived.id)
    assert "Purged 2 games" in site.run(*command, "--yes").output
    again = site.run(*command, "--yes")
    assert again.exit_code == 0 and "Purged 0 games" in again.output
    run_workers(site)
    is_stored = [site.log.read(each.id).exists for each in (archived, last, at_midnight, live, elsewhere)]
    assert is_stored == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("app", "before", "cause"),
    [
        ("default", "2999-01-01", "is in the future"),
        ("default", "01/02/2020", "Give a date such as"),
        ("shop", "2020-02-01", "There is no app shop. Choose from default."),
    ],
)
def test_bad_input_changes_nothing(redis_server, app, before, cause):
    site = Site(redis_server.url)
    finished(site)
    site.count()
    stored, result = site.contents(), site.run("purge", "--app", app, "--before", before, "--yes")
    assert result.exit_code == 2 and cause in result.output
    assert site.contents() == stored

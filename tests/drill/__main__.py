"""`python -m tests.drill`, or `make drill`."""

import os
import signal
import sys
import time
from collections import Counter
from statistics import median

import click

from tests.drill.archive_checks import returns
from tests.drill.drill import FullCrowd, check_everything, let_games_end, run_faults
from tests.drill.faults import KINDS, WORK_RESUMES
from tests.drill.sentinel import drill_sentinel
from tests.drill.stack import Stack

_APPS = (4, 4, 40, 40)
_MAX_SECONDS_FOR_WORK = 10
_MAX_SECONDS_FOR_AN_ANSWER = 5


@click.command()
@click.option("--seed", default=1, show_default=True, help="Picks the faults, the games and the players' habits.")
@click.option("--faults", type=click.IntRange(1), default=105, show_default=True, help="On one Redis.")
@click.option("--sentinel-faults", type=click.IntRange(0), default=4, show_default=True, help="Then on Sentinel.")
@click.option("--moves", type=click.IntRange(1), default=100_000, show_default=True, help="Acknowledged, at least.")
@click.option("--minutes", type=click.IntRange(1), default=30, show_default=True, help="Fail if it takes longer.")
@click.option("--archive", type=click.Choice(["postgresql", "sqlite"]), default="postgresql", show_default=True)
def main(seed, faults, sentinel_faults, moves, minutes, archive):
    """Play games while the service is harmed, then check that nothing was lost. Exits 1 if anything was."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    began = time.monotonic()

    def announce(crowd, step):
        click.echo(f"{time.monotonic() - began:5.0f} s {crowd.moves:8,} moves   {step}", err=True)

    with Stack(seed, archive) as stack, FullCrowd(stack.ports, seed, sizes=_APPS, seconds=minutes * 60) as crowd:
        timings = run_faults(stack, crowd, seed, faults, moves, announce)
        announce(crowd, "letting the games end")
        let_games_end(stack, crowd)
        announce(crowd, "checking")
        broken, events = check_everything(stack, crowd)
        came_back = returns(stack.referee.store)

    clients = [app.client for app in crowd.apps]
    timings["a 503 to a playing app"] = [seconds for client in clients for seconds in client.seconds_to_503]
    click.echo(f"Seed {seed}: {faults} faults in {time.monotonic() - began:.0f} s, load {os.getloadavg()[1]:.1f}")
    click.echo(f"{crowd.moves:,} acknowledged moves in {len(crowd.tables):,} games, {events['game_aborted']} abandoned")
    click.echo(f"{events['round_scored']:,} rounds, {events['bot']:,} events by bots, {events['turn_missed']:,} misses")
    click.echo(f"{events['deadlines_in_outages']:,} deadlines passed in {len(crowd.outages)} outages")
    click.echo(f"{sum(client.unanswered for client in clients):,} requests got no answer and were sent again")
    sockets, bookkeeper = crowd.socket_app.sockets.values(), crowd.bookkeeper
    drops, repeats = sum(each.drops for each in sockets), sum(each.moves_sent_again for each in sockets)
    click.echo(f"{crowd.socket_app.moves:,} moves over sockets, {repeats:,} sent again, {drops:,} connections dropped")
    rulings = Counter(ruling["kind"] for table in crowd.tables for ruling in table.rulings)
    click.echo(f"{rulings.total():,} late rulings, {rulings['void']:,} voids, {came_back:,} returns from the archive")
    click.echo(f"{crowd.agent.reads:,} reads of an ended game and its player's list")
    click.echo(f"{len(bookkeeper.entries):,} ledger entries, {len(bookkeeper.checkpoints):,} checkpoints")
    for name, seconds in sorted(timings.items()):
        if seconds:
            click.echo(f"Until {name}: median {median(seconds):.3f} s, most {max(seconds):.3f} s, of {len(seconds):,}")
            if max(seconds) > (_MAX_SECONDS_FOR_WORK if name == WORK_RESUMES else _MAX_SECONDS_FOR_AN_ANSWER):
                broken[f"promptly: {name}"] = [f"{max(seconds):.1f} s"]
    if faults >= 2 * len(KINDS) and not timings.get(WORK_RESUMES):
        broken["measured"] = ["no work was due at any worker's death"]
    if faults >= 2 * len(KINDS) and not events["deadlines_in_outages"]:
        broken["tested"] = ["no deadline passed in any outage"]
    if sentinel_faults:
        on_sentinel, events, crowd = drill_sentinel(seed, sentinel_faults, announce)
        broken |= {f"on Sentinel, {name}": cases for name, cases in on_sentinel.items()}
        click.echo(f"On Sentinel: {sentinel_faults} faults, {crowd.moves:,} moves in {len(crowd.tables):,} games")
        click.echo(f"{events['turn_missed']:,} misses, {events['deadlines_in_outages']:,} deadlines passed in outages")
    for name, cases in broken.items():
        click.echo(f"FAILED {name.replace('_', ' ')}: {len(cases)}, such as {cases[0]}")
    click.echo("The drill failed." if broken else "Every check passed.")
    sys.exit(bool(broken))


main()

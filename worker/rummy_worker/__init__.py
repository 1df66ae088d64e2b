"""The background work: scoring, clocks, bots, tallies and webhooks.

A round is scored like this, and every other job runs the same way:

1. The append that ends the round also puts the game's id in its app's due set `play`.
2. `dispatcher` leases the id, and enqueues `jobs.play.play` for it on the rq queue `rummy-games`.
3. A worker in `queues` takes the job, finds its function in the allow-list `jobs.JOBS`, and calls it.
4. `play` submits `ScoreRound` to the referee. That append sets when the game is next due, which ends the lease.

If any step fails, the id is still in the due set, and is leased again when its lease ends.
"""

"""The totals of every process, as Prometheus reads them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from prometheus_client import Metric as Family
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from rummy.api.problems import STATUS_OF
from rummy.metrics import BUCKETS, COUNTERS, HISTOGRAMS, QUEUES, WORK, Metric
from rummy.pacing import give_way, paced
from rummy.referee import Referee
from rummy.rules.table.commands import MOVE_TYPES
from rummy.stats.counter import count_skipped
from rummy.store import due
from rummy.store.due import count_failing
from rummy.store.metrics import Overdue, flush, overdue, read_totals
from rummy.store.outages import is_served
from rummy.store.redis.connection import Store


class Totals(Collector):
    def __init__(self, referee: Referee, operations: Iterable[str]) -> None:
        flush(referee.store)
        self._totals = read_totals(referee.store)
        self._gauges = list(_gauges(referee.store, referee.clock(), referee.log.archive.is_configured))
        # Prometheus sees no increase in a series that begins at 1, so each known one is there from the start.
        self._known: dict[str | None, Iterable[str]] = {
            "type": MOVE_TYPES,
            "code": STATUS_OF,
            "work": (*WORK, "unknown"),
            "operation": (*operations, "other"),
        }

    def collect(self) -> Iterator[Family]:
        for name, metric in COUNTERS.items():
            counter = CounterMetricFamily(f"rummy_{name}", metric.meaning, labels=_label_names(metric))
            for label in self._labels(name, metric):
                counter.add_metric([label], self._totals.get((name, label, "total"), 0))
            yield counter
        bounds = [*map(str, BUCKETS), "+Inf"]
        for name, metric in HISTOGRAMS.items():
            histogram = HistogramMetricFamily(f"rummy_{name}", metric.meaning, labels=_label_names(metric))
            for label in self._labels(name, metric):
                give_way()
                counts = accumulate(self._totals.get((name, label, str(bucket)), 0) for bucket in range(len(bounds)))
                buckets = list(zip(bounds, counts, strict=True))
                histogram.add_metric([label] if label else [], buckets, self._totals.get((name, label, "sum"), 0))
            histogram.samples = paced(histogram.samples)  # type: ignore[assignment]  # writing them out is slow too
            yield histogram
        yield from self._gauges

    def _labels(self, name: str, metric: Metric) -> list[str]:
        if not metric.label:
            return [""]
        return sorted({part[1] for part in self._totals if part[0] == name}.union(self._known.get(metric.label, ())))


def _gauges(store: Store, now: int, has_archive: bool) -> Iterator[Family]:
    late, failing = {}, {}
    for kind in WORK:
        give_way()
        late[kind], failing[kind] = overdue(store, kind, now), count_failing(store, kind, now)
    if not has_archive:  # ended games then stay due, in case one is set up later
        late[due.ARCHIVE] = Overdue(0, 0)
    meaning = "Games whose scoring, clock or bot has waited over a second for a worker."
    yield GaugeMetricFamily("rummy_overdue_games", meaning, late[due.PLAY].names + late[due.BOTS].names)
    meaning = "Due work that has waited over a second for a worker."
    yield _gauge("overdue_work", meaning, "work", {kind: late[kind].names for kind in WORK})
    meaning = "How long the oldest overdue work has waited."
    yield _gauge("overdue_seconds", meaning, "work", {kind: late[kind].longest_seconds for kind in WORK})
    meaning = "Due work that failed or timed out when it was last tried."
    yield _gauge("failing_work", meaning, "work", failing)
    meaning = "1 if the queue has a worker that is running and not stuck."
    yield _gauge("worker_up", meaning, "queue", {queue: is_served(store, queue) for queue in QUEUES})
    meaning = "Games that the tallies have skipped until their logs are restored."
    yield GaugeMetricFamily("rummy_uncounted_games", meaning, count_skipped(store))


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Family:
    gauge = GaugeMetricFamily(f"rummy_{name}", meaning, labels=[label])
    for label_value, value in values.items():
        gauge.add_metric([label_value], value)
    return gauge


def _label_names(metric: Metric) -> list[str]:
    return [metric.label] if metric.label else []

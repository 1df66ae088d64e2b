"""The totals of every process, as Prometheus reads them."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import Metric as Family
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from rummy.metrics import BUCKETS, COUNTERS, HISTOGRAMS, Metric
from rummy.referee import Referee
from rummy.store import due
from rummy.store.metrics import count_overdue, flush, read_totals


class Totals(Collector):
    def __init__(self, referee: Referee) -> None:
        flush(referee.store)
        self._totals = read_totals(referee.store)
        self._overdue = count_overdue(referee.store, due.PLAY, referee.clock())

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
                counts = accumulate(self._totals.get((name, label, str(bucket)), 0) for bucket in range(len(bounds)))
                buckets = list(zip(bounds, counts, strict=True))
                histogram.add_metric([label] if label else [], buckets, self._totals.get((name, label, "sum"), 0))
            yield histogram
        meaning = "Games whose scoring, clock or bot has waited over a second for a worker."
        yield GaugeMetricFamily("rummy_overdue_games", meaning, self._overdue)

    def _labels(self, name: str, metric: Metric) -> list[str]:
        return sorted({part[1] for part in self._totals if part[0] == name}) if metric.label else [""]


def _label_names(metric: Metric) -> list[str]:
    return [metric.label] if metric.label else []

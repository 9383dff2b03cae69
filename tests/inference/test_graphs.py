import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from weftscan.inference.graphs import Graph


def test_only_the_first_inference_runs_alone(monkeypatch):
    meeting = threading.Barrier(2)

    def meets_another(self, patience):
        try:
            meeting.wait(patience)
        except threading.BrokenBarrierError:
            return False
        return True

    monkeypatch.setattr(Graph, "_has_run", False)
    monkeypatch.setattr(Graph, "_infer", meets_another)
    graph = object.__new__(Graph)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(graph.run, [0.2, 0.2])) == [False, False]
        meeting.reset()
        assert list(pool.map(graph.run, [30, 30])) == [True, True]


class Summing:
    """Stands in for OpenVINO. Its graph for any size is off by `error`."""

    def __init__(self, error):
        self.error, self.compiled = error, []

    def read_model(self, path):
        return SimpleNamespace(reshape=self.compiled.append)

    def compile_model(self, *_):
        error = self.error if -1 in self.compiled[-1] else 0
        request = SimpleNamespace(infer=lambda tile, **_: {0: np.array([tile.mean() + error])})
        return SimpleNamespace(create_infer_request=lambda: request)


@pytest.mark.parametrize(("error", "compiled"), [(0, 2), (1, 11)])
def test_many_sizes_share_one_graph_unless_that_gives_other_numbers(error, compiled):
    graph = Graph(core := Summing(error), None, {}, lanes=1)
    for side in range(32, 352, 32):
        assert graph.run(np.full((side, 64, 1), 7, np.uint8)) == [7]
    assert len(core.compiled) == compiled


def test_a_size_that_keeps_coming_gets_a_graph_of_its_own():
    graph = Graph(core := Summing(0), None, {}, lanes=1)
    for side in (32, *[2048] * 20):
        graph.run(np.zeros((side, 2048, 1), np.uint8))
    assert [shape[1] for shape in core.compiled] == [32, -1, 2048]


def test_few_sizes_keep_a_graph_of_their_own():
    graph = Graph(Summing(0), None, {}, lanes=1)
    for side in range(512, 832, 32):
        for _ in range(200):
            graph.run(np.zeros((side, 512, 1), np.uint8))
    assert [shape[0] for shape in graph._by_shape] == [736, 768, 800]

import threading
from concurrent.futures import ThreadPoolExecutor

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

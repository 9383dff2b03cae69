import threading
from concurrent.futures import ThreadPoolExecutor

from weftscan.inference.runtime import OpenVinoRuntime


def test_only_the_first_inference_runs_alone(monkeypatch):
    meeting = threading.Barrier(2)

    def meets_another(self, patience):
        try:
            meeting.wait(patience)
        except threading.BrokenBarrierError:
            return False
        return True

    monkeypatch.setattr(OpenVinoRuntime, "_has_run", False)
    monkeypatch.setattr(OpenVinoRuntime, "_infer", meets_another)
    runtime = object.__new__(OpenVinoRuntime)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(runtime.run, [0.2, 0.2])) == [False, False]
        meeting.reset()
        assert list(pool.map(runtime.run, [30, 30])) == [True, True]

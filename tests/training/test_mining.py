from contextlib import nullcontext
from dataclasses import replace

import pytest
from helpers import cloth, record, stand_in_detector

from weftscan.training.distributed import ProcessGroup
from weftscan.training.mining import Miner
from weftscan.training.record import TrainingRecord

LABELLED, STRAY = [20, 20, 40, 40], [200, 100, 210, 120]


class Images:
    def pixels(self, _):
        return cloth(200, 300, LABELLED, STRAY)[..., None]


def miner(processes):
    records = [replace(record(str(n), [LABELLED]), width=300, height=200) for n in range(6)]
    return Miner(lambda: nullcontext(stand_in_detector()), Images(), records, 60, 0, processes)


def test_only_boxes_that_touch_no_label_are_false_alarms():
    spots = miner(ProcessGroup()).search(pixels=1e9, step=1)
    assert sorted(spot[:3] for spot in spots) == [(image, 205, 110) for image in range(6)]
    assert [spot.score for spot in spots] == pytest.approx([0.9] * 6)


def test_a_search_stops_at_its_pixels_and_processes_share_the_images():
    assert len(miner(ProcessGroup()).search(pixels=2 * 200 * 300, step=1)) == 2
    shares = [miner(ProcessGroup(rank, 2)).search(pixels=1e9, step=1) for rank in (0, 1)]
    assert sorted(spot.image for share in shares for spot in share) == list(range(6))


def test_a_run_is_searched_at_each_quarter():
    run, searched = TrainingRecord(steps=440, plan=[(0, 440)]), []
    mining = miner(ProcessGroup())
    for run.done in range(1, 441):
        known = len(run.false_alarms)
        mining.after_step(run)
        if len(run.false_alarms) > known:
            searched.append(run.done)
    assert searched == [140, 240, 340]

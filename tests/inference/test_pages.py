import numpy as np
from helpers import cloth, stand_in_detector

from weftscan.inference.pages import stack_pages

GOOD, HOLED = cloth(64, 96), cloth(80, 96, (10, 12, 30, 24))


def stacked(*pages):
    return stack_pages([stand_in_detector().predict(page, mask=True) for page in pages])


def test_a_later_pages_defect_lies_below_the_earlier_pages():
    result = stacked(GOOD, HOLED)
    assert (result.height, result.defective) == (144, True)
    assert [defect.box for defect in result.defects] == [(10, 76, 30, 88)]
    assert np.array_equal(result.mask > 0, np.vstack([GOOD, HOLED]) == 0)


def test_one_page_that_cannot_be_judged_is_the_files_problem():
    result = stacked(HOLED, GOOD * 0)
    assert (result.problem, result.defective, result.defects) == ("too dark", True, [])

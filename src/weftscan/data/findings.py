"""What `ingest` found of copies, and what it did about them, in numbers and in words."""

from collections.abc import Container, Iterator
from typing import NamedTuple, Self

import numpy as np

from weftscan.data.copies.pairs import connect
from weftscan.data.groups import Ties
from weftscan.data.history import History
from weftscan.data.records import SPLITS, Record


class Findings(NamedTuple):
    """Each number counts images."""

    by_name: int  # have a twin by their names
    by_content: int  # have one by their content
    left_out: int  # belong with a more held-out image
    moved: int  # are more held out than in an earlier run
    departed: int  # of earlier runs are gone, and have a twin that remains
    retaken: int  # show cloth that another photograph shows too
    retaken_in_training: int  # are held out, though a photograph of their cloth is trained on
    names_reused: bool
    split_anew: bool

    @classmethod
    def of(
        cls,
        records: list[Record],
        ties: Ties,
        leaks: Container[int],
        earlier: History,
        departed: int,
        split_anew: bool,
    ) -> Self:
        is_kept = np.array([at not in leaks for at in range(len(records))])
        is_trained = np.array([record.split == "train" for record in records])
        copies = connect(len(records), ties.named, ties.overlapping)
        retakes = copies[np.concatenate([ties.retakes, ties.retakes[:, ::-1]])]
        exposed = retakes[np.isin(retakes[:, 1], copies[is_trained & is_kept]), 0]
        return cls(
            by_name=len(np.unique(ties.named)),
            by_content=len(np.unique(ties.overlapping)),
            left_out=int(np.count_nonzero(~is_kept)),
            moved=sum(
                SPLITS.index(record.split) > SPLITS.index(earlier[record.sha256].split)
                for record, kept in zip(records, is_kept, strict=True)
                if kept and record.sha256 in earlier
            ),
            departed=departed,
            retaken=int(np.isin(copies, retakes).sum()),
            retaken_in_training=int((np.isin(copies, exposed) & is_kept & ~is_trained).sum()),
            names_reused=ties.are_names_reused,
            split_anew=split_anew,
        )

    def sentences(self) -> Iterator[str]:
        """What a user should hear of, if anything."""
        if self.by_name or self.by_content:
            yield (
                f"copies and overlaps: {self.by_content} images have a twin by their content and "
                f"{self.by_name} by their names; twins are never in two splits"
            )
        if self.names_reused:
            yield "this set gives one name to different photographs, so only content was compared"
        if self.split_anew:
            yield "most training images have a held-out twin, so the set was split anew"
        if self.left_out:
            yield f"{self.left_out} images are left out, as each belongs with a more held-out one"
        if self.moved:
            yield f"{self.moved} images are more held out than in earlier runs"
        if self.departed:
            yield f"{self.departed} images of earlier runs are gone; their twins keep their splits"
        if self.retaken:
            yield f"{self.retaken} images show cloth that was photographed again, from other angles"
        if self.retaken_in_training:
            yield (
                f"{self.retaken_in_training} held-out images show cloth that is trained on in "
                "another photograph, which flatters the scores; to part them, set "
                "ingest.split_anew=true in a new workspace"
            )

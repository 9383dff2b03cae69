"""The user's regular expressions, which pick a group's or a style's name out of a path."""

import re

from weftscan.common.errors import UserError


def matched_parts(pattern: re.Pattern[str], path: str) -> tuple[str, ...]:
    """What the pattern's brackets match, or else its whole match. Empty if it doesn't match."""
    match = pattern.search(path)
    return (match.groups("") or (match[0],)) if match else ()


def match_paths(setting: str, pattern: re.Pattern[str], paths: list[str]) -> list[tuple[str, ...]]:
    """`matched_parts` for each path. A pattern that matches none is a mistake."""
    matches = [matched_parts(pattern, path) for path in paths]
    if paths and not any(map(any, matches)):
        raise UserError(
            f"ingest.{setting}: `{pattern.pattern}` matches no image's path, such as {paths[0]}."
        )
    return matches

"""Answers from a local registry, remembered for as long as its database stays the same.

MLflow takes seconds to import, and most commands only ask again what they asked before.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from weftscan.common.files import digest, write_atomically
from weftscan.loading.caches import user_cache
from weftscan.registry.store import Store


def remembered(store: Store, question: str, ask: Callable[[], Any], writes: bool = False) -> Any:
    """What `ask` gives, which must suit JSON. A server is asked every time.

    If asking `writes` to the registry, asking once more must make no difference.
    """
    if store.database is None:
        return ask()
    file = user_cache() / "answers" / digest(store.uri, question)
    before = store.state()
    with suppress(OSError, ValueError):
        state, answer = json.loads(file.read_bytes())
        if state == before:
            return answer
    answer = ask()
    with suppress(OSError):  # a read-only home only makes the next call slower
        content = json.dumps([store.state() if writes else before, answer])
        write_atomically(file, content.encode(), durable=False)
    return answer

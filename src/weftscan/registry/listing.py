"""What `weftscan models` says of each version. It all comes from tags, so nothing is fetched."""

import json
from datetime import datetime
from typing import Any

from weftscan.registry.promotion import stored_decision
from weftscan.registry.versions import STYLES_TAG, RegisteredModel


def describe_model(model: RegisteredModel) -> dict[str, Any]:
    """The model's name, its versions and its changes of champion, as plain values."""
    changes = [change.model_dump() for change in model.changes()]
    return {"name": model.name, "versions": describe_versions(model), "changes": changes}


def describe_versions(model: RegisteredModel) -> list[dict[str, Any]]:
    """A row for each version, oldest first. A measure that is not known is left out."""
    aliases, changes = model.aliases(), model.changes()
    rows = []
    for number, version in model.versions().items():
        tags, decision = version.tags, stored_decision(version.tags)
        registered = datetime.fromtimestamp(version.creation_timestamp / 1000)
        rows.append(
            {
                "name": version.name,
                "version": number,
                "aliases": [alias for alias, holder in aliases.items() if holder == number],
                "bundle_id": tags.get("bundle"),
                "method": tags.get("method"),
                "registered": f"{registered:%F %R}",
                "styles": json.loads(tags.get(STYLES_TAG, "[]")),
                "synthetic": tags.get("synthetic") == "true",
                "drawn": tags.get("drawn") == "true",
                **{key: float(value) for key, value in tags.items() if key.startswith("val_")},
                "gate": decision.outcome if decision else None,
                "against": decision.against if decision else None,
                "reasons": [check.reason for check in decision.checks] if decision else [],
                "changes": [change.model_dump() for change in changes if change.version == number],
            }
        )
    return rows

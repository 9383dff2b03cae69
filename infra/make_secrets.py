"""Generate every password and key, as files that kubectl and Compose read.

python3 infra/make_secrets.py [FOLDER]
"""

import json
import secrets
import sys
from pathlib import Path

READ, WRITE = ("Read", "List"), ("Read", "List", "Write")
RIGHTS: dict[str, dict[str, tuple[str, ...]]] = {  # by S3 identity and bucket
    "mlflow": {"mlflow": WRITE},
    "pipeline": {"dvc": READ, "pipeline": WRITE},
    "engineer": {"dvc": WRITE},
}


def make_secrets(folder: Path) -> None:
    actions = {"setup": ["Admin"]} | {
        name: [f"{action}:{bucket}" for bucket, allowed in rights.items() for action in allowed]
        for name, rights in RIGHTS.items()
    }
    keys = {name: _secret() for name in actions}
    identities = [
        {"name": n, "credentials": [{"accessKey": n, "secretKey": keys[n]}], "actions": actions[n]}
        for n in actions
    ]
    s3 = {name: {"AWS_ACCESS_KEY_ID": name, "AWS_SECRET_ACCESS_KEY": keys[name]} for name in keys}
    database, admin, pipeline = _secret(), _secret(), _secret()
    as_admin = {"MLFLOW_TRACKING_USERNAME": "admin", "MLFLOW_TRACKING_PASSWORD": admin}
    files = {
        "postgres": {"POSTGRES_PASSWORD": database},
        "mlflow": s3["mlflow"]
        | {
            "PGPASSWORD": database,
            "MLFLOW_AUTH_ADMIN_PASSWORD": admin,
            "MLFLOW_FLASK_SERVER_SECRET_KEY": _secret(),
        },
        "setup": s3["setup"] | as_admin | {"PIPELINE_PASSWORD": pipeline},
        "pipeline": s3["pipeline"]
        | {"MLFLOW_TRACKING_USERNAME": "pipeline", "MLFLOW_TRACKING_PASSWORD": pipeline},
        "engineer": s3["engineer"] | as_admin,
    }
    folder.mkdir(mode=0o700)  # the files inside must be readable by the containers' users
    (folder / "s3.json").write_text(json.dumps({"identities": identities}, indent=2))
    for name, values in files.items():
        lines = (f"{key}={value}\n" for key, value in values.items())
        (folder / f"{name}.env").write_text("".join(lines))


def _secret() -> str:
    return secrets.token_hex(20)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "secrets"
    if target.exists():
        sys.exit(f"{target} exists, and running servers may depend on it. Name another folder.")
    make_secrets(target)
    print(f"The secrets are in {target}. Keep them out of git.")

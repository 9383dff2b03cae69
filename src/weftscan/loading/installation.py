"""What weftscan-line, the package without the training tools, says when it is asked for them."""

from importlib.util import find_spec

from weftscan.common.errors import UserError

TRAINING_TOOLS = ("dvc", "mlflow", "torch")


def require_training_tools(what: str, alternative: str = "") -> None:
    """Refuse `what` unless the full package is installed.

    Both packages hold the same code, so only their libraries tell them apart.
    """
    if not all(find_spec(name) for name in TRAINING_TOOLS):
        raise UserError(
            f"{what} needs the training tools, which weftscan-line leaves out. Install the full "
            "package, weftscan: `pip install` its wheel, or its repository without "
            f"`#subdirectory=line`. {alternative}".rstrip()
        )

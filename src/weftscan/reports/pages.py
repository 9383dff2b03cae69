"""Rendering HTML pages and embedding pictures in them. Each is one self-contained file."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels

_TEMPLATES = Environment(
    loader=PackageLoader("weftscan.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(template: str, **content: Any) -> str:
    return _TEMPLATES.get_template(template).render(content)


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def jpeg_uri(picture: Pixels) -> str:
    return data_uri("image/jpeg", images.encode(picture, ".jpg"))

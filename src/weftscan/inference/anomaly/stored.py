"""Arrays as fields of `bundle.json`."""

import base64
import io
from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from weftscan.imaging.arrays import Floats


def _read_array(value: Any) -> Floats:
    stored = isinstance(value, str)
    return np.asarray(np.load(io.BytesIO(base64.b64decode(value))) if stored else value, np.float32)


def _write_array(array: Floats) -> str:
    np.save(content := io.BytesIO(), array)
    return base64.b64encode(content.getvalue()).decode()


# In JSON it is a NumPy file in base64, which holds no pickle.
StoredArray = Annotated[Floats, PlainValidator(_read_array), PlainSerializer(_write_array)]

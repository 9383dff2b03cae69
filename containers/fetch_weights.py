"""Put every method's pretrained weights in `containers/weights`, which the images take in.

python containers/fetch_weights.py [PARAMS.yaml]
"""

import shutil
import sys
from pathlib import Path

from weftscan.methods.common.pretrained import find_weights
from weftscan.params import load_params

if __name__ == "__main__":
    for settings in load_params(*map(Path, sys.argv[1:])).by_method.values():
        for backbone, file in find_weights(settings, None).items():
            shutil.copyfile(file, Path(__file__).parent / f"weights/{backbone}.safetensors")

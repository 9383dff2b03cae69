import json

from bundles import write_untrained_bundle
from helpers import call, write_image

import weftscan
from weftscan.registry.packaging import save_pyfunc

# No weftscan can be imported, and there is a GPU but no torch.
ON_A_BARE_GPU_HOST = """
import ctypes, json, pathlib, sys, types
import mlflow.pyfunc, pandas

sys.modules.update(dict.fromkeys(["weftscan", "torch", "timm", "safetensors", "ruamel", "typer"]))
real, driver = ctypes.CDLL, types.SimpleNamespace(cuInit=lambda flags: 0)
driver.cuDriverGetVersion = lambda version: setattr(version._obj, "value", 13000) or 0
ctypes.CDLL = lambda name, *a, **k: driver if name == "libcuda.so.1" else real(name, *a, **k)

model = mlflow.pyfunc.load_model(sys.argv[1])
[result] = model.predict(pandas.DataFrame({"image": [pathlib.Path(sys.argv[2]).read_bytes()]}))
del sys.modules["weftscan"]
import weftscan
print(json.dumps([result, weftscan.__file__]))
"""


def test_the_model_runs_its_own_code_without_torch_and_hides_no_weftscan(tmp_path):
    bundle, image = write_untrained_bundle(tmp_path / "bundle"), tmp_path / "cloth.png"
    write_image(image, seed=0)
    save_pyfunc(bundle, tmp_path / "model")
    done = call("python", "-c", ON_A_BARE_GPU_HOST, tmp_path / "model", image)
    result, imported_afterwards = json.loads(done.stdout)
    assert result == weftscan.load(bundle, device="cpu").predict(image.read_bytes()).to_dict()
    assert imported_afterwards == weftscan.__file__

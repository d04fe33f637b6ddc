"""What each released format version stored still opens whole."""

import shutil

import h5py
import numpy as np
import pytest

from metrikos.tools.results import load
from support import ROOT, medians, run

STORED = sorted((ROOT / "tests/fixtures").glob("v*"))
OUTPUTS = {
    "axis.h5": ["entropy", "points.h5", "--axis=1"],
    "matrix.h5": ["jaro", "names.csv:name", "--id=key"],
    "matches.h5": ["jaro", "names.csv:name", "--top-k=1"],
    "counts.h5": ["pair-counts", "points.h5", "--bins=lin:0:200:4", "--box=auto"],
}


@pytest.mark.parametrize("folder", STORED, ids=lambda path: path.name)
class TestVersion:
    def test_results_and_studies(self, folder):
        assert len(load(folder / "run")[0].cases) == len(medians(folder / "run")) > 0
        assert len(load(folder / "study")) == len(list(folder.glob("study/points/*"))) > 0

    def test_configs(self, folder):
        run("run", folder / "run.toml", "--check")
        assert "node-hours" in run("study", folder / "study.toml", "--dry-run").stdout

    @pytest.mark.parametrize("name", OUTPUTS)
    def test_outputs_keep_their_names_and_values(self, folder, name):
        for file in ("points.h5", "names.csv"):
            shutil.copy(folder / file, file)
        run("compute", *OUTPUTS[name], "--out", name)
        old, new = h5py.File(folder / name), h5py.File(name)
        for key in set(old) - {"seconds"}:
            a, b = np.asarray(old[key]), np.asarray(new[key])
            assert a.dtype == b.dtype and (
                np.allclose(a, b, rtol=1e-10) if a.dtype.kind == "f" else (a == b).all()
            )

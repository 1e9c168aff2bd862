"""The probe and the shims, in a real process with today's libraries."""

import re

import pytest
from support_official import probed

from repro_nb.graph.remedies import remedies
from repro_nb.graph.store import Graph
from repro_nb.repos.hosts.folders import read_folder
from repro_nb.repos.observations import settings
from repro_nb.repos.sources import Sources

ROTTEN = {
    "numpy_names": "import numpy as np; assert np.Inf > np.float(1) == np.asscalar(np.ones(1))",
    "ragged_arrays": "import numpy as np; np.save('m', np.array([1.0, np.ones(2)]))",
    "scipy_names": "from scipy.sparse.linalg.eigen.arpack import eigsh; from scipy import interp",
    "sklearn_modules": "from sklearn.cross_validation import train_test_split;"
    " from sklearn.utils.linear_assignment_ import linear_assignment as solve;"
    " assert solve([[1, 0], [0, 1]]).tolist() == [[0, 1], [1, 0]]",
    "sklearn_calls": "from sklearn import metrics, preprocessing;"
    " assert preprocessing.OneHotEncoder(sparse=False).fit_transform([[1]]).tolist() == [[1]];"
    " assert metrics.mean_squared_error([0], [2], squared=False) == 2",
    "pandas_calls": "import pandas as pd; assert pd.DataFrame({'a': [1]}).drop(['a'], 1).empty",
    "networkx_names": "import networkx as nx; assert nx.adj_matrix(nx.path_graph(2)).A.sum() == 2",
    "python_names": "import time; time.clock()",
    "yaml_loader": "import yaml; assert yaml.load('a: 1') == {'a': 1}",
    "torch_calls": "import torch; o = torch.optim.SGD([torch.ones(1)], lr=1);"
    " torch.optim.lr_scheduler.ReduceLROnPlateau(o, verbose=True)",
    "without_torchscript": "import torch; assert torch.jit.script(abs)(-1) == 1",
    "without_cuda": "import torch; torch.nn.Linear(1, 1).cuda()(torch.ones(1).to('cuda:9'));"
    " torch.ones(1).to(9).type('torch.cuda.FloatTensor').new_zeros(1, device='cuda:9')",
    "without_cuda:1": "import torch; torch.cuda.reset_peak_memory_stats()",
    "without_cuda:2": "import torch; torch.cuda.reset_accumulated_memory_stats()",
    "without_cuda:3": "import torch; e = torch.cuda.Event(enable_timing=True); e.record();"
    " assert e.elapsed_time(e) == 0",
    "without_cuda:4": "import torch; torch.serialization.location_tag = lambda _: 'cuda:0';"
    " torch.save(torch.ones(1), 'w.pt'); assert torch.load('w.pt') == 1",
    "output_folders": "import os, pandas, torch; os.mkdir('logs/a'); torch.save(1, 'b/c/model.pt');"
    " pandas.DataFrame().to_csv('d/e.csv')",
    "without_wandb": "import wandb; wandb.init(config={'a': 1}); wandb.log({'b': wandb.config.a})",
}

TRAINING = """
import argparse, torch
from torch.utils.data import DataLoader
parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.5)
parser.add_argument("--dropout", type=float, default=0.3)
parser.add_argument("--n_heads", type=int, default=8)
parser.add_argument("--lamda", type=float, default=0.1)
args = parser.parse_args()
print("run_{}".format(args.dropout))
torch.manual_seed(1)
def load(flag):
    return DataLoader(torch.ones(10, 1), batch_size=4, drop_last=True, num_workers=10)
train, test = load("train"), load("test")
model = torch.nn.Linear(1, 1)
optimizer = torch.optim.AdamW(model.parameters(), lr=args.lr / 10)
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1)
for batch in train:
    (args.lamda * model(batch)).sum().backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
    optimizer.step()
    schedule.step()
torch.save(args, "args.pt")
print(sum(len(batch) for batch in test), model.weight.item())
"""


@pytest.mark.long
def test_each_kind_of_rot_is_known_by_its_error_and_mended_by_its_shim(tmp_path):
    each_alone = "".join(
        f"try:\n    {code}\nexcept Exception as e:\n"
        f"    print({name!r}, type(e).__name__ + ':', ' '.join(str(e).split()))\n"
        for name, code in ROTTEN.items()
    )
    errors = dict(line.split(" ", 1) for line in probed(tmp_path, each_alone)[0].splitlines())
    rules = {each.shim: each for each in remedies(Graph())}
    assert len(errors) >= len(ROTTEN) - 2  # wandb may be installed, and torch older
    for name, error in errors.items():
        assert re.search(rules[name.partition(":")[0]].symptom, error), (name, error)
    assert probed(tmp_path, each_alone, filter(rules.get, ROTTEN))[0] == ""
    assert (tmp_path / "work/scalars.log").read_text() == "b: 1.0\n"


@pytest.mark.long
def test_the_settings_are_those_that_training_used(tmp_path):
    output, probe = probed(tmp_path, TRAINING, ["loader_workers"])
    found = settings(probe, Sources(read_folder(tmp_path / "work")))
    assert {each.name: each.value for each in found} == {
        "learning_rate": 0.05,
        "last_learning_rate": 0.005,
        "lamda": 0.1,
        "optimizer": "adamw",
        "weight_decay": 0.01,
        "scheduler": "StepLR",
        "gradient_clipping": 5,
        "batch_size": 4,
        "train_examples": 10,
        "test_examples": 10,
        "drop_last_batch": True,
    }
    assert {each.at for each in probe.loaders} == {"main.py:13"}
    assert [(each.value, each.at) for each in probe.seeds][:1] == [(1, "main.py:11")]
    assert (probe.optimizers[0].steps, probe.modules) == (2, ["main.py"])
    options = {"drop_last_batch": False}
    other, _ = probed(tmp_path, TRAINING, ["loader_workers"], seed=1000, options=options)
    (tested, weight), (all_tested, other_weight) = (each.split()[-2:] for each in (output, other))
    assert (tested, all_tested) == ("8", "10")
    assert float(weight) != pytest.approx(float(other_weight))


@pytest.mark.long
def test_distributed_training_for_one_gpu_runs_on_the_cpu(tmp_path):
    program = """
import torch
torch.distributed.init_process_group("nccl", "file://%s", world_size=1, rank=0)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 2).cuda(0), device_ids=[0])
print(model(torch.ones(3, 1).cuda()).numel())
"""
    assert probed(tmp_path, program % (tmp_path / "meeting"), ["without_cuda"])[0].endswith("6\n")


def test_a_zip_that_is_named_after_the_given_files_is_made_of_them(tmp_path):
    files = [tmp_path / name for name in ("ind.Heath.x", "ind.heather.x")]
    for each in files:
        each.write_text("rows")
    program = """
import io, urllib.request, zipfile
archive = zipfile.ZipFile(io.BytesIO(urllib.request.urlopen("%s").read()))
print(archive.namelist(), archive.read("%s"))
"""
    heath, fern = "http://127.0.0.1:9/heath.zip", "http://127.0.0.1:9/fern.zip"
    output, probe = probed(tmp_path, program % (heath, "ind.Heath.x"), files=files)
    assert (output, probe.addresses) == ("['ind.Heath.x'] b'rows'\n", [])
    for address, name in ((heath, "edges.txt"), (fern, "ind.Heath.x")):
        _, probe = probed(tmp_path, program % (address, name), files=files, status=1)
        assert probe.addresses == [address]


@pytest.mark.parametrize(("flag", "status"), [("--data", 0), ("--unknown", 2)])
def test_a_second_parser_passes_over_only_what_the_first_took(tmp_path, flag, status):
    program = f"""
import argparse, sys
sys.argv[1:] = ["{flag}", "heath"]
first, second = argparse.ArgumentParser(), argparse.ArgumentParser()
first.add_argument("--data"), second.add_argument("--lr", default=0.5)
print(first.parse_args().data, second.parse_args().lr)
"""
    output, _ = probed(tmp_path, program, ["several_parsers"], status=status)
    assert output == ("" if status else "heath 0.5\n")

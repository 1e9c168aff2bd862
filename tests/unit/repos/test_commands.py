"""Finding the command for a claim in small repositories, and confirming a run of it."""

import pytest
from support_code import FORECASTER, TRAIN
from support_commands import GRAPH, claim, commands, found, paper, readme, texts

from repro_nb.core.official import Command, Probe, Seen
from repro_nb.core.paper import Claim, Paper
from repro_nb.repos.commands import confirm, subject_for

KNOWING = TRAIN + 'SETS = ["heath", "fern"]\nif args.model == "Slate":\n    pass\n'
PLAIN = "import torch\ndata = open('data/heath.csv')\nloss.backward()\n"
FORECASTS = paper(("Drift", "Blend", "Slate"), ("ETTh1", "ETTh2", "Exchange"))


def test_one_command_is_taken_out_of_a_grid():
    script = """\
        export CUDA_VISIBLE_DEVICES=3
        for data in heath fern; do for seed in 1 2 3; do
          CUDA_VISIBLE_DEVICES=1 nohup python3 -u train.py --dataset $data --seed $seed \\
            --device $1 --gpu 2 --note 'a b' > logs/$data.log 2>&1 &
        done; done
        """
    program = TRAIN + 'parser.add_argument("--gpu")\nparser.add_argument("--note")\n'
    (command,) = found({"code/train.py": program, "code/run.sh": script}, claim(dataset="Fern"))
    assert command == Command(
        text="cd code && python train.py --dataset fern --seed 1 --gpu 0 --note 'a b'",
        at="code/run.sh:3",
        program="code/train.py",
        is_changed=True,
    )


def test_a_readme_that_lists_a_dataset_twice_tells_two_experiments_apart():
    files = {"train.py": TRAIN, "run_dense.py": TRAIN}
    both = readme("python train.py --dataset heath", "python run_dense.py --dataset heath")
    assert len(texts(files | {"README.md": both})) == 2
    files["README.md"] = both + "| Heath | 1 |\n| Heath (dense) | 2 |\n"
    assert texts(files) == ["python train.py --dataset heath"]
    assert texts(files, claim(setting="dense")) == ["python run_dense.py --dataset heath"]


def test_a_path_among_the_datasets_files_chooses_the_command():
    program = TRAIN.replace("--dataset", "--path").replace("args.dataset", "args.path")
    lines = [f"python train.py --path Data/{name}" for name in ("toy", "Heath")]
    assert texts({"train.py": program, "README.md": readme(*lines)}) == lines[1:]


def test_a_default_that_is_a_constant_can_be_replaced():
    program = 'Dataname = "heath"\n' + KNOWING.replace('default="heath"', "default=Dataname")
    assert texts({"train.py": program}, claim(dataset="Fern")) == ["python train.py --dataset fern"]


def test_an_option_may_have_a_lambda_as_its_type():
    program = KNOWING + 'parser.add_argument("--wide", type=lambda text: text == "yes")\n'
    assert texts({"train.py": program}, claim(dataset="Fern")) == ["python train.py --dataset fern"]


def test_conditions_find_options_that_are_named_and_scaled_otherwise():
    program = TRAIN + (
        'parser.add_argument("--target_sparsity", default=0.9)\n'
        'parser.add_argument("--arch", default="net5", choices=["net5", "net300"])\n'
    )
    program = program.replace("--model", "--kind").replace("args.model", "args.kind")
    wanted = claim(network="Net-300-100", sparsity="95")
    (text,) = texts({"train.py": program}, wanted)
    assert text == "python train.py --arch net300 --target_sparsity 0.95"


def test_the_usual_split_is_the_command_without_a_switch():
    plain = "python train.py --dataset heath"
    files = {"train.py": TRAIN, "README.md": readme(plain, f"{plain} --wide")}
    assert texts(files, claim(split="fixed"), paper((), ())) == [plain]
    assert len(texts(files, claim(split="noisy"), paper((), ()))) == 2


def test_a_command_that_nothing_ties_to_the_claim_is_only_a_guess():
    files = {"train.py": "import torch\nloss.backward()\n", "README.md": "# Quill, on Heath"}
    for conditions, is_guess in (({}, False), ({"horizon": "24"}, True)):
        (command,) = found(files, claim(**conditions), paper((), ()))
        assert command.is_guess == is_guess


def test_a_dataset_is_known_after_a_dot_or_at_the_end_of_a_word():
    lines = [
        f"python train.py --dataset {name}" for name in ("ind.fern", "ind.heath", "bigheather_2")
    ]
    files = {"train.py": TRAIN.replace('"heath"', '"none"'), "README.md": readme(*lines)}
    assert texts(files) == [lines[1]]
    (perhaps,) = found(files, claim(dataset="Heather"))
    assert (perhaps.text, bool(perhaps.doubts)) == (lines[2], True)


def test_the_one_data_file_that_has_the_name_and_more_is_taken_with_a_doubt():
    (command,) = found({"train.py": TRAIN, "data/moss_16.csv": ""}, claim(dataset="Moss"))
    assert command.text == "python train.py --dataset moss_16"
    assert "We take the code's moss_16 for Moss." in command.doubts


def test_a_variant_that_an_option_knows_is_not_run_with_that_options_default():
    program = TRAIN + 'parser.add_argument("--head", default="mlp")\nif args.head == "linear": pass'
    files = {"train.py": program, "README.md": readme("python train.py --dataset heath")}
    (command,) = found(files, claim("Quill/Linear"), paper(("Quill", "Quill/Linear")))
    assert command.text == "python train.py --dataset heath --head linear"


def test_a_part_of_a_conditions_words_chooses():
    lines = [f"python train.py --dataset heath --{each} True" for each in ("full", "semi")]
    program = TRAIN + 'parser.add_argument("--full")\nparser.add_argument("--semi")\n'
    files = {"train.py": program, "README.md": readme(*lines)}
    assert texts(files, claim(setting="semi-supervised"), paper((), ())) == lines[1:]


def test_the_horizon_and_the_usual_variables_choose():
    (exact,) = found(FORECASTER, claim("Drift", "Exchange", horizon="192"), FORECASTS)
    assert exact.text.endswith("--pred_len 192 --learning_rate 0.03")
    assert not exact.doubts
    wanted = claim("Drift", "ETTh2", horizon="96")
    assert texts(FORECASTER, wanted, FORECASTS)[0].endswith("0.04")
    captioned = paper(("Drift",), ("ETTh2",), "Univariate errors. They are lower.")
    assert texts(FORECASTER, wanted, captioned)[0].endswith("--feature S")
    assert not found(FORECASTER, claim("Drift", "ETTh1", horizon="Avg"), FORECASTS)


def test_a_sweep_loses_to_the_main_script_even_with_the_papers_setting():
    (command,) = found(FORECASTER, claim("Drift", "ETTh1", horizon="96"), FORECASTS, lookback=48)
    assert command.at == "scripts/etth1.sh:4"
    assert "scripts/windows.sh:2" in command.doubts[0]


def test_what_is_replaced_is_on_record_and_known_to_the_code():
    (command,) = found(FORECASTER, claim("Blend", "ETTh2", horizon="720"), FORECASTS)
    assert "--model Blend" in command.text
    assert command.text.endswith("0.04 --pred_len 720")
    assert len(command.doubts) == 2
    files = {"train.py": KNOWING, "README.md": readme("python train.py --dataset heath --lr 0.1")}
    assert texts(files, claim("Slate", "Fern")) == [
        "python train.py --dataset fern --lr 0.1 --model Slate"
    ]
    assert not found(files, claim(dataset="Moss"))


def test_where_two_fit_the_paper_decides_or_else_the_user():
    files = {"train.py": TRAIN, "README.md": readme(*(f"python train.py --lr {r}" for r in "12"))}
    assert len(found(files)) == 2
    assert texts(files, learning_rate=2.0) == ["python train.py --lr 2"]
    sweep = {"train.py": TRAIN, "a.sh": "for n in $(seq 30); do python train.py --lr $n; done"}
    assert len(found(sweep)) == 8


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("run.sh", "python train.py --lr 0.1 --wide"),
        ("ablation/a.sh", "python train.py --lr 0.2"),
        ("docs.md", "To change the parameters:\n\n    python train.py --lr 0.2"),
        ("docs.md", readme("python train.py --eval --resume best.pt")),
        ("docs.md", readme("python train.py --mode test")),
        ("docs.md", readme("python train.py --dataset heath")),
    ],
)
def test_side_experiments_and_evaluations_lose(path, text):
    main = "python train.py --lr 0.1\n"
    files = {"train.py": TRAIN, "run.sh": main} | {path: f"{text}\n{main * (path == 'run.sh')}"}
    assert texts(files) == [main.strip()]


def test_a_command_that_only_evaluates_is_never_the_answer():
    files = {"test.py": "data = 'heath'\nprint(1)", "README.md": readme("python test.py a.pt")}
    assert not found(files)


@pytest.mark.parametrize(
    ("files", "text"),
    [
        ({"README.md": readme("python train.py --dataset <name>")}, "--dataset fern"),
        ({"Makefile": "SET ?= fern\nall:\n\t@python train.py --dataset $(SET)"}, "--dataset fern"),
        ({"README.md": readme("python train.py", "  --dataset=fern")}, "--dataset=fern"),
        (
            {
                "a.sh": "if [ $1 = fern ]; then r=2; else r=3; fi\n"
                "python train.py --dataset $1 --lr $r"
            },
            "--dataset fern --lr 2",
        ),
        ({}, "--dataset fern"),
    ],
)
def test_other_sources_of_commands(files, text):
    assert texts({"train.py": KNOWING} | files, claim(dataset="Fern")) == [
        f"python train.py {text}"
    ]


def test_a_module_starts_from_the_root_of_a_src_layout():
    files = {"src/quill/__main__.py": TRAIN, "README.md": readme("uv run python -m quill --lr 1")}
    assert texts(files) == ["python -m quill --lr 1"]


def test_a_configuration_is_exchanged_for_the_datasets_own():
    files = {
        "main.py": TRAIN + 'parser.add_argument("--config")\n',
        "README.md": readme("python main.py --config configs/heath.yaml"),
        **{f"configs/{name}.yaml": f"dataset: {name}\nlr: 0.1" for name in ("heath", "fern")},
    }
    assert texts(files, claim(dataset="Fern")) == ["python main.py --config configs/fern.yaml"]


def test_hydras_groups_are_options():
    files = {
        "train.py": "import hydra\n@hydra.main(config_path='conf', config_name='all')\n"
        "def main(c): pass\nif __name__ == '__main__':\n    main()",
        "conf/all.yaml": "defaults:\n  - task: heath\nlr: 0.1",
        **{f"conf/task/{name}.yaml": "a: 1" for name in ("heath", "fern")},
    }
    assert texts(files, claim(dataset="Fern")) == ["python train.py task=fern"]
    assert not found(files, claim(dataset="Moss"))


@pytest.mark.parametrize(
    ("label", "spelling", "doubts"),
    [
        ("MovieLens-1M", "ml-1m", 0),
        ("Photo", "amazon-photo", 0),
        ("Hopper", "Hopper-v2", 0),
        ("Heath", "heath_merged", 1),
        ("Cora", "cora_ml", None),
        ("CIFAR-10", "cifar100", None),
        ("FB15k", "data/FB15k-237", None),
        ("MNIST", "fashion_mnist", None),
    ],
)
def test_spellings_of_a_dataset(label, spelling, doubts):
    program = TRAIN.replace('"heath"', "None")
    files = {"train.py": program, "a.sh": f"python train.py --dataset {spelling}"}
    answer = [len(each.doubts) for each in found(files, claim(dataset=label))]
    assert answer == ([] if doubts is None else [doubts])


def test_a_program_without_options_serves_only_its_dataset_and_the_main_method():
    files = {"main.py": PLAIN, "README.md": readme("python main.py")}
    read = paper(("Quill", "Slate", "Quill w/o tips"))
    assert texts(files, claim(), read) == ["python main.py"]
    for other in (claim(dataset="Fern"), claim("Slate"), claim("Quill w/o tips"), claim(tips="no")):
        assert not found(files, other, read)


def test_a_default_backbone_does_not_name_the_method():
    program = TRAIN + 'parser.add_argument("--backbone", default="slate")\n'
    files = {"train.py": program, "a.sh": "python train.py --model Quill --lr 1"}
    assert "--model Quill" not in " ".join(texts(files, claim("Slate")))


def test_the_codes_own_name_for_a_method():
    program = TRAIN.replace('"Quill"', '"g_ae"') + 'print(args.model == "g_vae")\n'
    for method, ending in (("GAE", "train.py"), ("VGAE", "--model g_vae")):
        by_hand = Claim(method=method, dataset="heath", metric="auc", value=1)
        assert texts({"train.py": program}, by_hand, Paper(title=""))[0].endswith(ending)


def test_a_claim_by_hand_gets_the_main_command_with_a_doubt_but_not_for_a_known_baseline():
    files = {"main.py": PLAIN, "README.md": "    python main.py"}
    by_hand = Claim(method="Sedge", dataset="heath", metric="auc", value=1)
    assert "Sedge" in found(files, by_hand, Paper(title=""))[0].doubts[0]
    assert not found(files, by_hand.model_copy(update={"method": "MLP"}), Paper(title=""))


def test_the_users_command_and_what_it_reaches():
    script = "cd code\ntorchrun --nproc_per_node 4 train.py"
    known = commands({"code/train.py": "import net", "code/net.py": "x = 1", "a.sh": script})
    command = known.given("bash a.sh")
    assert (command.program, known.source(command)) == ("code/train.py", "import net\nx = 1")
    assert known.given("make (").program == known.source(Command(text="make")) == ""
    lines = ("bash a.sh", "python a.py --gpus 0,1", "python a.py --gpu 3", "python a.py --gpus 1")
    assert [known.gpus(Command(text=line)) for line in lines] == [4, 2, 0, 0]


def test_needs():
    files = {
        "train.py": "import os, torch\nfrom lib import net\ntry:\n import apex\nexcept: pass",
        "lib/net.py": "import sklearn.svm, scipy\ndef plot():\n    import seaborn",
        "requirements.txt": "torch==1.9.0+cu111\n-e .\ngit+https://a.invalid/b\nsklearn\njson\nlib",
        "environment.yml": "dependencies:\n- python=3.7.1\n- a::mkl=11.1=h6\n- pip:\n  - tqdm",
        "setup.py": "open('ran', 'w')\nsetup(install_requires=['einops>=0.3'])",
        "README.md": "Python 3.9, PyTorch 2.0 and SciPy 1.5.\n\n    pip install -f a ogb==1.3",
    }
    needs = commands(files).needs(Command(text="", program="train.py"))
    assert needs.imports == ["scipy", "sklearn", "torch"]
    assert sorted(needs.declared.values()) == [
        *("einops>=0.3", "ogb==1.3", "scikit-learn", "scipy==1.5.*", "torch==1.9.0", "tqdm")
    ]
    assert (needs.conda, needs.python, needs.only_python_2) == (["mkl=11.1"], "3.7", False)
    old = commands({"a.py": "import cPickle\nprint 'a'"}).needs(Command(text="", program="a.py"))
    assert (old.imports, old.python, old.only_python_2) == ([], "2.7", True)


@pytest.mark.parametrize(
    ("options", "seen", "contradictions", "open_"),
    [
        ({}, {}, 0, 0),
        ({"model": "drift_model", "data_path": "etth1.csv"}, {}, 0, 0),
        ({"model": "dft"}, {}, 0, 1),
        ({"model": "Blend"}, {}, 1, 0),
        ({"model": "Other"}, {"modules": ["models/Drift.py", "models/Other.py"]}, 1, 0),
        ({"model": "Slate"}, {}, 0, 1),
        ({"data_path": "ETTh2.csv"}, {}, 1, 0),
        ({}, {"given": ["dataset/ETT-small/ETTh2.csv"]}, 1, 0),
        ({}, {"read": ["imagenet.pth"]}, 0, 0),
        ({"data_path": "oil.csv"}, {}, 0, 1),
        ({"pred_len": 192}, {}, 1, 0),
        ({"features": "S"}, {}, 0, 1),
    ],
)
def test_confirming_a_run(options, seen, contradictions, open_):
    usual = {"model": "Drift", "data_path": "ETTh1.csv", "pred_len": 96, "features": "M"}
    probe = Probe(options=[Seen(name=n, value=v) for n, v in (usual | options).items()], **seen)
    subject, command = subject_for(FORECASTS, [], GRAPH), Command(text="", program="run.py")
    said = confirm(claim("Drift", "ETTh1", horizon="96"), subject, probe, command)
    assert (len(said.contradicts), len(said.unconfirmed)) == (contradictions, open_)
    assert len(said.agrees) == 4 - contradictions - open_


TUNED = KNOWING + (
    'parser.add_argument("--hops", type=int, default=2, help="Reach of a filter.")\n'
    'parser.add_argument("--width", type=int, default=8)\n'
)


@pytest.mark.parametrize(
    ("table", "hops"),
    [
        ("| Data | Reach of a filter |\n|:-:|:-:|\n|`heath`|`67`|\n|`fern`|`4`|", 4),
        ("| | Heath | Fern |\n|---|---|---|\n| `--hops` | 67 | 4 |", 4),
        ("## Best orders\n\n| Data | K |\n|---|---|\n| Heath | 67 |\n| Fern | 4 |", 4),
        ("## Sizes\n\n| Data | Classes |\n|---|---|\n| Heath | 67 |\n| Fern | 4 |", 67),
        ("| Data | hops |\n|---|---|\n| Fern | 4 |\n| Fern | 5 |", 67),
        ("| Data | hops |\n|---|---|\n| Fern | 2-8 |", 67),
    ],
)
def test_another_datasets_command_takes_the_readmes_values_and_names_the_rest(table, hops):
    text = readme("python train.py --dataset heath --hops 67 --width 32") + f"\n{table}\n"
    (command,) = found({"train.py": TUNED, "README.md": text}, claim(dataset="Fern"))
    assert command.text == f"python train.py --dataset fern --hops {hops} --width 32"
    carried = "hops = 67, " * (hops == 67) + "width = 32"
    assert f"Carried over from the command for heath: {carried}." in command.doubts


@pytest.mark.parametrize(
    ("name", "sentence", "is_aside"),
    [
        ("demo_a.py", "Start **demo_a.py** to reproduce our results.", False),
        ("demo_a.py", "Try demo_a.py first.", True),
        ("demo_a.py", "demo_a.py does not reproduce our results.", True),
        ("demo_a.py", "Try demo_a.py, and main.py to reproduce our results.", True),
        ("demo_a.py", "demo_a.py reproduces the results on robustness.", True),
        ("sweep.py", "Start sweep.py to reproduce our results.", True),
    ],
)
def test_a_demo_is_the_experiment_where_the_readme_says_so(name, sentence, is_aside):
    text = f"# Quill\n\n## Use, and expected output\n{sentence}\n\n```\npython {name}\n```\n"
    (command,) = found({name: PLAIN, "README.md": text})
    assert command.at == "README.md:7"
    assert any("side experiment" in each for each in command.doubts) == is_aside

"""A claim is found by its method's name, and by its label as the table prints it."""

import pytest
from support_claims import read

from repro_nb.core.errors import ReproError
from repro_nb.core.paper import Paper
from repro_nb.graph.catalogue import Catalogue
from repro_nb.graph.store import Graph
from repro_nb.plan.selection import Wanted, matching, select

FRONT = {"title": "Sorting Waters", "abstract": "We propose OtterLoss, which helps any model."}
NUMBERS = "Cora|81.5|82.5|83.0|83.9;Citeseer|70.3|71.3|72.5|73.1"
LAYOUTS = [
    "Method|Cora|Citeseer;GCN|81.5|70.3;{0}|82.5|71.3;GAT|83.0|72.5;{0}|83.9|73.1",
    "Dataset|GCN|{0}|GAT|{0};" + NUMBERS,
    "Dataset|GCN|<|GAT|<;|Original|{0}|Original|{0};" + NUMBERS,
    "Dataset|GCN|<|GAT|<;|GCN|{0}|GAT|{0};" + NUMBERS,
]


@pytest.fixture(scope="module")
def catalogue():
    return Catalogue(Graph())


@pytest.fixture
def values(catalogue):
    def of(text, method, dataset="Cora"):
        claims = read(text, "Test accuracy.", **FRONT)[0]
        return [claim.value for claim in matching(claims, Wanted(method, dataset), catalogue)]

    return of


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("printed", ["+Ours", "+ OtterLoss", "w/ OtterLoss", "+ OtterLoss (ours)"])
def test_an_addition_is_found_by_name_by_label_and_by_backbone(values, layout, printed):
    text = layout.format(printed)
    for name in (printed, "OtterLoss", "Ours"):
        assert values(text, name) == [82.5, 83.9]
    for name in (f"GAT {printed}", "GAT+OtterLoss", "OtterLoss with GAT"):
        assert values(text, name) == [83.9]
    assert values(text, "GAT") == [83.0]


def test_the_years_under_methods_are_no_methods(values):
    text = "Model|OtterNet|GCN|GAT|MLP;|(Ours)|(2017)|(2018)|(2016);" + NUMBERS
    assert values(text, "OtterNet") == values(text, "Ours") == [81.5]
    assert values(text, "GAT") == [83.0]


@pytest.mark.parametrize("pair", ["Baseline|<|Ours", "Baseline|<|+ OtterLoss", "|<|+ OtterLoss"])
def test_an_addition_under_a_backbone_is_not_the_backbone_itself(values, pair):
    text = (
        f"Model|DLinear|<|<|<|PatchTST|<|<|<;|{pair}|<|{pair}|<;"
        "Metric|MSE|MAE|MSE|MAE|MSE|MAE|MSE|MAE;ETTh1|0.41|0.43|0.38|0.39|0.45|0.47|0.42|0.44;"
        "ETTh2|0.31|0.33|0.28|0.29|0.35|0.37|0.32|0.34"
    )
    assert values(text, "DLinear", "ETTh1") == [0.41, 0.43]
    assert values(text, "DLinear + OtterLoss", "ETTh1") == [0.38, 0.39]


def test_a_label_may_be_given_with_its_citation_and_variant(values):
    text = "Method|Cora;GCN [3]|81.5;Net (wide)|80.1;Net (deep)|79.4;OtterLoss (ours)|84.2"
    assert values(text, "GCN [3]") == [81.5]
    assert values(text, "Net (deep)") == [79.4]
    assert values(text, "OtterLoss (ours)") == values(text, "Ours") == [84.2]


@pytest.mark.parametrize("name", ["GCN", "GAT", "gate", "GCN (ours)"])
def test_a_part_of_a_label_does_not_stand_for_another_method(values, name):
    text = "Method|Cora;MLP|55.1;GCN + OtterLoss|82.5;OtterLoss + GAT|83.9;OtterLoss w/o gate|80.2"
    with pytest.raises(ReproError, match="No claim"):
        values(text, name)


def test_a_column_without_a_part_is_no_variant_of_the_baseline_before_it():
    claims = read("Dataset|GCN|GAT|w/o gate|OtterLoss;" + NUMBERS, "Test accuracy.", **FRONT)[0]
    assert [claim.method for claim in claims[:4]] == ["GCN", "GAT", "w/o gate", "OtterLoss"]


def test_a_given_number_tells_the_backbone(catalogue):
    paper = Paper(title="A study", claims=read(LAYOUTS[1].format("+Ours"), "Accuracy.", **FRONT)[0])
    wanted = Wanted("OtterLoss", "Cora", "accuracy", value="83.9")
    assert select(paper, wanted, catalogue, lambda files: True)[0].method.startswith("GAT +")


def test_a_count_with_a_value_heads_results(catalogue):
    text = "Dataset|Model|#L=2|#L=4;Cora|GCN|81.1|75.3;Cora|OtterLoss|82.4|80.6"
    claims = read(text, "Test accuracy.", **FRONT)[0]
    wanted = Wanted("OtterLoss", "Cora", "accuracy", {"#L": "4"})
    assert [claim.value for claim in matching(claims, wanted, catalogue)] == [80.6]

"""Which environment the authors' code gets."""

from repro_nb.core.official import Checkout, Needs, Official, Remedy
from repro_nb.graph.remedies import remedies
from repro_nb.graph.store import Graph
from repro_nb.plan import recipes
from repro_nb.plan.official import starting_values


def after(names, imports, **declared):
    checkout = Checkout(address="code", commit="a" * 40, folder="code", date="2019-03-01")
    needs = Needs(imports=imports, declared=declared)
    official = Official(checkout=checkout, commands=[], needs=needs, claims={}, higher_is_better={})
    values = {"packages_before": ""} | recipes.first_recipe(needs)
    rules = {each.name: each for each in remedies(Graph())}
    for name in names:
        values |= recipes.changed_by(rules[name], official, values)
    return values["python"], values["packages"], values["conda_packages"]


def test_what_compiles_against_torch_comes_from_conda_with_its_torch():
    imports = ["numpy", "torch", "torch_scatter"]
    assert after([], imports) == ("", "numpy", "pytorch pytorch_scatter")
    assert after(["packages_of_its_time"], imports) == ("3.6", "numpy", "pytorch pytorch_scatter")
    assert after([], imports[:2]) == ("", "numpy torch", "")


def test_python_2_keeps_tensorflow_1():
    assert after(["tensorflow_1", "python_2"], ["tensorflow"]) == ("2.7", "tensorflow<2", "")
    assert after(["tensorflow_1", "todays_packages"], ["tensorflow"]) == ("", "tensorflow", "")


def test_the_versions_that_it_names_choose_the_python():
    pins = {"torch": "torch==1.11.0", "numpy": "numpy==1.21.6"}
    assert after(["declared_versions"], [*pins], **pins)[:2] == (
        "3.9",
        "numpy==1.21.6 torch==1.11.0",
    )


def test_the_evidence_names_the_remedy_of_each_shim():
    checkout = Checkout(address="code", commit="a" * 40, folder="code")
    official = Official(checkout=checkout, commands=[], claims={}, higher_is_better={})
    rules = [Remedy(name=name, action="", sign="old", shim=name) for name in ("one", "two")]
    values = dict.fromkeys(("shims", "python", "packages", "conda_packages"), "")
    value, evidence = starting_values(official, "old", rules, values)["shims"]
    assert (value, str(evidence)) == ("one two", "the graph's remedy one, then two")

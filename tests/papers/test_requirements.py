import pytest

from tundish.common.locations import LIBRARY, PAPERS, STEPS
from tundish.config.studies import load_config
from tundish.errors import ConfigError
from tundish.reproduction.paper import origin
from tundish.workflow.code import sources_of


def completed(study):
    return load_config({"studies": {"mine": study}}).studies["mine"]


@pytest.mark.parametrize(
    ("paper", "removed"),
    [
        ("ladle", "sweep"),
        ("ladle", "sweep.subsets"),
        ("pellet", "physics"),
        ("pellet", "group"),
        ("pellet", "network.genetic"),
        ("pellet", "comparisons.nodes"),
        ("pellet", "comparisons.each_condition"),
    ],
)
def test_a_missing_part_is_named(studies, paper, removed):
    del studies[paper]["open_choices"]
    outer, _, key = removed.rpartition(".")
    del (studies[paper][outer] if outer else studies[paper])[key]
    with pytest.raises(ConfigError, match="remove `paper`") as error:
        completed(studies[paper])
    assert error.value.path == f"studies.mine.{removed}"
    del studies[paper]["paper"]
    completed(studies[paper])


def test_a_scheme_cannot_be_shown_under_the_name_of_another(studies):
    studies["pellet"]["comparisons"]["each_condition"]["test"] = "row"
    with pytest.raises(ConfigError, match="`test: group`"):
        completed(studies["pellet"])


def test_the_wrong_paper_is_refused(studies):
    with pytest.raises(ConfigError, match="factors A to J"):
        completed(studies["pellet"] | {"paper": "ladle"})


def test_the_origin_follows_the_source(studies):
    assert "our simulator" in origin(completed(studies["ladle"]))
    assert "simulator" not in origin(completed(studies["ladle"] | {"table": "supplement.csv"}))
    assert "paper's Table 1" in origin(completed(studies["pellet"]))
    assert "paper's Table 1" not in origin(completed(studies["pellet"] | {"table": "mine.csv"}))


def test_editing_a_plot_retrains_nothing():
    pellet, part = PAPERS / "pellet", STEPS / "paper_part.py"
    plots = {LIBRARY / "plots" / "style.py", LIBRARY / "reproduction" / "drawing.py", pellet / "network.py"}
    assert plots <= sources_of(part, pellet / "network.py")
    assert not plots & sources_of(pellet / "refit.py", STEPS / "train.py")

"""The final network's errors under other readings of the paper."""

from tundish.papers.pellet.study_claims import final_claims
from tundish.reproduction.alternatives import publish_choices
from tundish.reproduction.folder import PaperFolder


def publish(folder: PaperFolder) -> None:
    publish_choices(folder, final_claims)

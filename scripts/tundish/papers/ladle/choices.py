"""Table 4's error limits under other readings of the paper."""

from functools import partial

from tundish.papers.ladle.study_claims import limit_claims
from tundish.reproduction.alternatives import publish_choices
from tundish.reproduction.folder import PaperFolder


def publish(folder: PaperFolder) -> None:
    publish_choices(folder, partial(limit_claims, folder.labels))

"""The stages of a study, in memory. The workflow's steps and `tundish.fit` both call these."""

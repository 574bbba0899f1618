"""Unknown inputs and constants from measurements, with intervals. Each is a share of its range here."""

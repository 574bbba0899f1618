"""What each column of a worksheet is, for `tundish init`. docs/tables.md states the rules."""

"""What each column of a worksheet is, for `tundish init`. docs/worksheets.md states the rules."""

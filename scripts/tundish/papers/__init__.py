"""The papers that ship with Tundish, a folder for each. docs/reproduction.md says what one holds."""

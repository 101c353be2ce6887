"""Roster tables. `cells` and `workbook` parse a file into cells, and `roster_table` converts the cells to a roster."""

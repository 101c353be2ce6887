"""The text format of the Second International Nurse Rostering Competition (INRC-II)."""

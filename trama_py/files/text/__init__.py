"""Tables as people keep them, in text files and spreadsheets: where the table is, and what its cells mean."""

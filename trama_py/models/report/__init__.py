"""`relatorio`: the one look at the test that a paper needs."""

"""The random forest that R's ranger grows, tree for tree."""

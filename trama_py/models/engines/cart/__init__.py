"""The CART that R's rpart grows and prunes. scikit-learn's tree prunes by another rule.

A fit grows 11 trees: one on every row, and ten for the cross-validation that prunes it. NumPy is quick only on long
arrays, so a whole depth of several trees is worked on at once, with the nodes' rows end to end (`Runs`). Read:

    fit         the fitted `Cart`, and the steps of a fit
    growing     the loop over depths: find each node's best cut, and make its children
    nodes       one depth's nodes, with their means and risks
    ordered     the search for cuts by predictors of many values
    counted     the same search, quicker for predictors of few values
    impurity    what a cut gains
    pruning     the complexity table, and its cross-validation
"""

from .fit import Cart, fit_cart, sorted_cells

__all__ = ["Cart", "fit_cart", "sorted_cells"]

"""The random forest that R's ranger grows, tree for tree.

A whole depth of a batch of trees is worked on at once, with the nodes' rows end to end (`Runs`). Unlike CART's, a node
looks at a few predictors only, so nothing is kept in order. Read:

    fit        the fitted `Forest`, and the batches
    growing    the loop over depths
    cuts       each node's best cut by one predictor
    draws      ranger's random numbers
"""

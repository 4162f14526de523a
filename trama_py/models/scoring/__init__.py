"""How good the predictions are: metrics, the confusion matrix and the curves."""

"""The CART that R's rpart grows and prunes. scikit-learn's tree prunes by another rule."""

from .fit import INNER_FOLDS, Cart, fit_cart

__all__ = ["INNER_FOLDS", "Cart", "fit_cart"]

"""The CART that R's rpart grows and prunes. scikit-learn's tree prunes by another rule."""

from .fit import Cart, fit_cart, sorted_cells

__all__ = ["Cart", "fit_cart", "sorted_cells"]

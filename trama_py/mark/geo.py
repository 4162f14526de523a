"""The carrier for a GeoDataFrame. It is imported only once such a table exists, and so geopandas with it."""

from typing import Any

import geopandas as gpd
import pandas as pd

from .carrier import MarkedFrame, MarkedSeries, _Carrier


class MarkedGeoFrame(_Carrier, gpd.GeoDataFrame):
    """geopandas falls back on plain pandas when no geometry is left. Each such place gives a carrier here."""

    @staticmethod
    def of(table: Any) -> pd.DataFrame:
        return _in_carrier(as_geographic(pd.DataFrame(table), table))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return blank, (), self._state()

    @property
    def _constructor(self) -> Any:
        return lambda *args, **kwargs: _in_carrier(super(MarkedGeoFrame, self)._constructor(*args, **kwargs))

    @property
    def _constructor_sliced(self) -> Any:
        return lambda *args, **kwargs: _in_carrier(super(MarkedGeoFrame, self)._constructor_sliced(*args, **kwargs))

    def _constructor_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return _in_carrier(super()._constructor_from_mgr(mgr, axes))

    def _constructor_sliced_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return _in_carrier(super()._constructor_sliced_from_mgr(mgr, axes))

    def __getitem__(self, item: object) -> Any:
        return _in_carrier(super().__getitem__(item))

    def __delitem__(self, item: object) -> None:
        super().__delitem__(item)
        _in_carrier(self)


MarkedGeoFrame.__name__, MarkedGeoFrame.__module__ = gpd.GeoDataFrame.__name__, gpd.GeoDataFrame.__module__
_CARRIERS = {gpd.GeoDataFrame: MarkedGeoFrame, pd.DataFrame: MarkedFrame, pd.Series: MarkedSeries}


def blank() -> MarkedGeoFrame:
    """What a pickle fills. Stored pickles name this function."""
    return object.__new__(MarkedGeoFrame)


def as_geographic(plain: Any, like: Any) -> Any:
    """A plain frame, turned into a GeoDataFrame with the active geometry of `like`. The CRS is in the column."""
    plain.__class__ = gpd.GeoDataFrame
    plain._geometry_column_name = like._geometry_column_name
    return plain


def _in_carrier(result: Any) -> Any:
    """Changes the class in place, as geopandas itself does."""
    if carrier := _CARRIERS.get(type(result)):
        result.__class__ = carrier
    return result

"""Exact amounts in a DataFrame.

Altair cannot draw a column of `Decimal`, and pandas cannot describe one. But a float tells apart all decimals of up
to 15 digits. So a column is laid out as pandas' nullable floats, which is what other libraries take it for, while its
values come out as decimals, and sums, differences and products are rounded back to the places of their operands."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_list_like

if TYPE_CHECKING:
    FloatingArray = Any  # pandas' stubs leave out what a subclass overrides
else:
    from pandas.arrays import FloatingArray

_MOST_PLACES = 12
# Altair needs `astype(object)` to give floats, which match no `Decimal`. So `merge` and `concat` get this to ask for.
_DECIMALS = np.dtype(object, metadata={"decimals": True})
_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_OPERATORS = ("eq", "ne", "lt", "le", "gt", "ge", "neg", "abs", "round", *_BINARY, *(f"r{name}" for name in _BINARY))
_KEEPS_PLACES = {"add", "radd", "sub", "rsub", "sum", "cumsum", "min", "max", "cummin", "cummax", "first", "last"}


class Amount(Decimal):
    """A `Decimal` that takes a float as it is written, so that `price * 1.2` and `price == 19.99` work.

    >>> Amount.of(19.99) * 1.1, Amount.of(0.1) + 0.2 == 0.3, Amount.of(98.5)
    (Decimal('21.989'), True, Decimal('98.50'))
    """

    __hash__ = Decimal.__hash__

    @classmethod
    def of(cls, number: float) -> "Amount":
        return cls(np.format_float_positional(number, min_digits=2 if abs(number) < 1e13 else 0))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(float(self), dtype)


def _taking_floats(name: str) -> Callable[..., Any]:
    def method(amount: Amount, *others: Any) -> Any:
        if any(isinstance(other, float) and np.isnan(other) for other in others):  # a decimal has no order against it
            return getattr(float(amount), name)(*others)
        written = (Decimal(str(other)) if isinstance(other, float | np.number) else other for other in others)
        result = getattr(Decimal, name)(amount, *written)
        return Amount(result) if isinstance(result, Decimal) else result

    return method


for _name in _OPERATORS:
    setattr(Amount, f"__{_name}__", _taking_floats(f"__{_name}__"))


class AmountDtype(pd.Float64Dtype):
    """It keeps the name `Float64`, by which pandas, Altair, Arrow and DuckDB know its layout."""

    def __repr__(self) -> str:
        return "AmountDtype()"

    def construct_array_type(self) -> Any:
        return AmountArray

    def _get_common_dtype(self, dtypes: list[Any]) -> Any:
        return _DECIMALS if np.dtype(object) in dtypes else super()._get_common_dtype(dtypes)  # type: ignore[misc]


class AmountArray(FloatingArray):  # type: ignore[misc]
    dtype = AmountDtype()
    __pandas_priority__ = FloatingArray.__pandas_priority__ + 1  # so that `quantity * price` is exact too

    def __getitem__(self, item: Any) -> Any:
        return _boxed(super().__getitem__(item))

    def __iter__(self) -> Iterator[Any]:
        return map(_boxed, super().__iter__())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.astype(_DECIMALS) if dtype == _DECIMALS else super().__array__(dtype, copy)

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        wants_decimals = getattr(dtype, "metadata", None) == _DECIMALS.metadata
        return np.fromiter(self, object) if wants_decimals else super().astype(dtype, copy)

    def _values_for_json(self) -> Any:
        return self.to_numpy(object)

    def tolist(self) -> list[Any]:
        return list(self)

    def isin(self, values: Any) -> Any:
        return super().isin([_unboxed(value) for value in values])

    def map(self, mapper: Any, na_action: Any = None) -> Any:
        if not callable(mapper):
            return super().map(mapper, na_action)
        return self._cast_pointwise_result([value if na_action and value is pd.NA else mapper(value) for value in self])

    def round(self, decimals: int = 0, *_: Any, **__: Any) -> Any:
        return self.map(lambda amount: round(amount, decimals), "ignore")

    def _cast_pointwise_result(self, values: Any) -> Any:
        if infer_dtype(values) == "decimal":
            return pd.array(_unboxed(values), self.dtype)
        return super()._cast_pointwise_result(values)

    def _validate_setitem_value(self, value: Any) -> Any:
        return super()._validate_setitem_value(_unboxed(value))

    def _cmp_method(self, other: Any, op: Any) -> Any:
        return super()._cmp_method(_unboxed(other), op)

    def _arith_method(self, other: Any, op: Any) -> Any:
        other = _unboxed(other)
        if op.__name__ in ("mod", "floordiv") and (places := max(_places(self), _places(other))) <= _MOST_PLACES:
            whole = op(np.rint(self * 10**places), np.rint(other * 10**places))  # in floats, 1200 // 0.1 is 11999
            return _exact(whole / 10**places, places) if op.__name__ == "mod" else whole
        result = super()._arith_method(other, op)
        if op.__name__ in ("mul", "rmul"):
            return _exact(result, _places(self) + _places(other))
        return _exact(result, max(_places(self), _places(other))) if op.__name__ in _KEEPS_PLACES else result

    def _reduce(self, name: str, **options: Any) -> Any:
        return self._after(name, super()._reduce(name, **options))

    def _accumulate(self, name: str, **options: Any) -> Any:
        return self._after(name, super()._accumulate(name, **options))

    def _groupby_op(self, *, how: str, **options: Any) -> Any:
        return self._after(how, super()._groupby_op(how=how, **options))

    def _after(self, operation: str, result: Any) -> Any:
        """Means and the like have no exact decimal, and stay floats."""
        return _exact(result, _places(self)) if operation in _KEEPS_PLACES else result


def _boxed(value: Any) -> Any:
    return Amount.of(value) if isinstance(value, float) else value


def _unboxed(value: Any) -> Any:
    if is_list_like(value) and infer_dtype(value) == "decimal":
        return pd.array(np.asarray(value, object), "Float64")
    return float(value) if isinstance(value, Decimal) else value


def _places(numbers: Any) -> int:
    """After the decimal mark; more than the most where they do not end, as in a third."""
    values = pd.array(numbers if is_list_like(numbers) else [numbers], "Float64").to_numpy(float, na_value=0)
    return next((places for places in range(_MOST_PLACES + 1) if (values.round(places) == values).all()), 99)


def _exact(result: Any, places: int) -> Any:
    if places > _MOST_PLACES or not isinstance(result, FloatingArray | float):
        return result
    if isinstance(result, float):
        return Amount.of(np.round(result, places))
    return AmountArray(result._data.round(places), result._mask)

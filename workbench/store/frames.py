"""A query's result as Arrow batches, or as a DataFrame with exact amounts, nullable integers and zoned times.

Altair cannot draw a column of `Decimal`, and pandas cannot describe one. But a float tells apart all decimals of up
to 15 digits. So a column of amounts is laid out as pandas' nullable floats, which is what other libraries take it
for, while its values come out as decimals, and sums, differences and products are rounded back to the places of their
operands."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation
from pandas.api.types import infer_dtype, is_list_like

from workbench.errors import UsageError
from workbench.model.record import Record
from workbench.store.schema import AMOUNTS, RECORD, arrow_type, record_cells
from workbench.store.views import unique_names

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


_ARROW_TYPES = {"JSON": pa.json_(), "INTERVAL": pa.duration("us")}


class Amount(Decimal):
    """A `Decimal` that takes a float as it is written, so that `price * 1.2` and `price == 19.99` work.

    >>> Amount.of(19.99) * 1.1, Amount.of(0.1) + 0.2 == 0.3, Amount.of(98.5)
    (Decimal('21.989'), True, Decimal('98.50'))
    """

    __hash__ = Decimal.__hash__

    @classmethod
    def of(cls, number: float) -> Amount:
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


@contextmanager
def arrow_batches(relation: DuckDBPyRelation) -> Iterator[pa.RecordBatchReader]:
    kinds = [_ARROW_TYPES.get(str(kind)) for kind in relation.types]
    with relation.to_arrow_reader(8192) as batches:
        fields = zip(unique_names(relation), kinds, batches.schema.types, strict=True)
        schema = pa.schema((name, kind or usual) for name, kind, usual in fields)
        yield pa.RecordBatchReader.from_batches(schema, _cast(batches, schema))


def frame(table: pa.Table) -> pd.DataFrame:
    columns = [_series(_simplified(column)) for column in table.columns]
    return pd.concat(columns, axis="columns", keys=table.column_names)


def records_frame(records: Iterable[Record]) -> pd.DataFrame:
    """With the same columns and types as the `records` view gives."""
    table = pa.Table.from_pylist([record_cells(record) for record in records], pa.schema(arrow_type(RECORD)))
    for name, kind in {"properties": pa.json_(), **dict.fromkeys(AMOUNTS, pa.float64())}.items():
        table = table.set_column(table.schema.get_field_index(name), name, table[name].cast(kind))
    return frame(table).astype(dict.fromkeys(AMOUNTS, AmountDtype()))


def _cast(batches: pa.RecordBatchReader, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    try:
        for batch in batches:
            yield pa.record_batch(list(map(_as_duration, batch.columns)), schema.names).cast(schema)
    except (OSError, pa.ArrowInvalid) as error:  # how Arrow passes on an error of DuckDB's in a later row
        raise UsageError(str(error)) from None


def _as_duration(column: pa.Array) -> pa.Array:
    """Parquet and pandas have no interval. A month counts 30 days, as it does when DuckDB compares two."""
    if not pa.types.is_interval(column.type):
        return column
    spans = column.to_pylist()
    return pa.array(
        [span and timedelta(30 * span.months + span.days, microseconds=span.nanoseconds // 1000) for span in spans],
        pa.duration("us"),
    )


def _simplified(column: pa.Array) -> pa.Array:
    """DuckDB sums integers into 128 bits, which Arrow holds as decimals."""
    if pa.types.is_decimal(column.type) and column.type.scale == 0:
        try:
            return column.cast(pa.int64())
        except pa.ArrowInvalid:
            return column
    return column


def _values(column: pa.Array) -> list[Any]:
    values: list[Any] = column.to_pylist(maps_as_pydicts="lossy")
    if isinstance(column.type, pa.JsonType):
        return [None if text is None else msgspec.json.decode(text) for text in values]
    return values


def _series(column: pa.ChunkedArray) -> pd.Series[Any]:
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return pd.Series(_values(column), dtype=object)
    if pa.types.is_decimal(column.type):
        nearest = column.cast(pa.string()).cast(pa.float64())  # cast directly, some miss the nearest float
        return pd.Series(nearest.to_numpy(), dtype=AmountDtype())
    nullable = {pa.bool_(): pd.BooleanDtype(), pa.uint64(): pd.UInt64Dtype()}
    dtype = nullable.get(column.type, pd.Int64Dtype() if pa.types.is_integer(column.type) else None)
    series: pd.Series[Any] = column.to_pandas(types_mapper=lambda _: dtype, date_as_object=False)
    return series

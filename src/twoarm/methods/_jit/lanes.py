"""A vector of floats as a Numba type, so that kernels work on 8 or 32 numbers at a time.

Numba vectorises neither recurrences nor calls to exp and log. With this type the kernels are
written like scalar code, and LLVM maps them to whichever SIMD instructions the processor has.
Loads and stores take a flat offset into a C-ordered array, and check no bounds.

Each operation also has a NumPy form, in which lanes are a small array, so the same kernels run
uncompiled. There `a += b` changes every name for a, so write `a = a + b` unless it has only one.
Uncompiled lanes may have leading axes, which make many passes of a loop at once. An array of
offsets loads and stores such lanes, and so does a dict in the place of a scratch array.
"""

import math
import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    overload,
    register_jitable,
    type_callable,
)
from numba.extending import register_model as register_data_model

#: In annotations, a value of `LanesType`. Arithmetic mixes it freely with scalars.
Lanes: TypeAlias = Any

_INLINING: Any = {"forceinline": True, "error_model": "numpy", "_nrt": False}
#: Marks a function that only kernels call. Inlining keeps its vectors in registers. It counts no
#: references, which would cost more than its arithmetic, so it must not make or return arrays.
inlined: Callable[[Callable[..., Any]], Any] = register_jitable(**_INLINING)
#: The same without inlining, for a long function that is called from several places.
uncounted: Callable[[Callable[..., Any]], Any] = register_jitable(error_model="numpy", _nrt=False)
#: The same for a function that makes arrays.
jitable: Callable[[Callable[..., Any]], Any] = register_jitable(error_model="numpy")


class LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes{width}")


@register_data_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(ir.DoubleType(), lanes.width))


@lower_cast(types.Number, LanesType)
def _broadcast(context: Any, builder: Any, source: Any, lanes: Any, value: Any) -> Any:
    blank = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    scalar = context.cast(builder, value, source, types.float64)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), lanes.width)(None))


def _define(python: Callable[..., Any], result_of: Callable[..., Any], generate: Any) -> Any:
    """Let kernels call `python`: `result_of` gives its type, and `generate` its machine code."""
    # Numba reads the number of arguments from the signature of the function that types them.
    by_arity: dict[int, Any] = {
        1: lambda a: result_of(a),
        2: lambda a, b: result_of(a, b),
        3: lambda a, b, c: result_of(a, b, c),
    }
    type_callable(python)(lambda _: by_arity[python.__code__.co_argcount])
    lower_builtin(python, types.VarArg(types.Any))(generate)
    return python


def _operation(python: Callable[..., Any], emit: Callable[..., Any], result: Any = None) -> Any:
    """An operation that broadcasts its scalar arguments and hands the vectors to `emit`."""

    def lanes_of(*arguments: Any) -> Any:
        return next(argument for argument in arguments if isinstance(argument, LanesType))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs, lanes = zip(values, signature.args, strict=True), lanes_of(*signature.args)
        return emit(builder, *(context.cast(builder, *pair, lanes) for pair in pairs))

    return _define(python, lambda *arguments: result or lanes_of(*arguments), generate)


def _call(builder: Any, name: str, result: Any, *values: Any, fastmath: Any = ()) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    symbol = f"llvm.{name}.v{values[-1].type.count}f64"
    function = cgutils.get_or_insert_function(builder.module, signature, symbol)
    return builder.call(function, values, fastmath=fastmath)


def _define_arithmetic(instruction: str, symbol: Any, in_place: Any) -> None:
    apply = _operation(
        lambda a, b: symbol(a, b),
        lambda ir_, a, b: getattr(ir_, instruction)(a, b, flags=["contract"]),
    )

    def implement(a: Any, b: Any) -> Any:
        if isinstance(a, LanesType) or isinstance(b, LanesType):
            return lambda a, b: apply(a, b)
        return None

    for each in (symbol, in_place):
        overload(each, strict=False, jit_options={"forceinline": True})(implement)


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub, operator.isub)
_define_arithmetic("fmul", operator.mul, operator.imul)
_define_arithmetic("fdiv", operator.truediv, operator.itruediv)

sqrt = _operation(lambda a: np.sqrt(a), lambda ir_, a: _call(ir_, "sqrt", a.type, a))
absolute = _operation(lambda a: np.abs(a), lambda ir_, a: _call(ir_, "fabs", a.type, a))
maximum = _operation(
    lambda a, b: np.where(a > b, a, b),
    lambda ir_, a, b: ir_.select(ir_.fcmp_ordered(">", a, b), a, b),
)
minimum = _operation(
    lambda a, b: np.where(a < b, a, b),
    lambda ir_, a, b: ir_.select(ir_.fcmp_ordered("<", a, b), a, b),
)
#: `if_positive(test, a, b)` is a in the lanes where test > 0, and b in the others.
if_positive = _operation(
    lambda test, a, b: np.where(test > 0, a, b),
    lambda ir_, test, a, b: ir_.select(ir_.fcmp_ordered(">", test, test.type(None)), a, b),
)
_FLOAT = ir.DoubleType()
total = _operation(
    lambda a: np.add.reduce(a),
    lambda ir_, a: _call(ir_, "vector.reduce.fadd", _FLOAT, _FLOAT(0), a, fastmath=["reassoc"]),
    types.float64,
)
largest = _operation(
    lambda a: np.maximum.reduce(a, None),
    lambda ir_, a: _call(ir_, "vector.reduce.fmax", _FLOAT, a, fastmath=["nnan"]),
    types.float64,
)
smallest = _operation(
    lambda a: np.minimum.reduce(a, None),
    lambda ir_, a: _call(ir_, "vector.reduce.fmin", _FLOAT, a, fastmath=["nnan"]),
    types.float64,
)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [offset]), context.get_value_type(lanes).as_pointer())


def _loader(width: int) -> Any:
    lanes = LanesType(width)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, lanes)
        return builder.load(address, align=8, typ=context.get_value_type(lanes))

    def load(array: Any, at: Any) -> Lanes:
        if type(array) is dict:
            return array[at]
        if type(at) is np.ndarray:
            return array.take(at[..., None] + np.arange(width))
        return array.ravel()[at : at + width].copy()

    return _define(load, lambda *_: lanes, generate)


load8, load32 = _loader(8), _loader(32)


def _store_in_python(array: Any, at: Any, lanes: Lanes) -> None:
    if type(array) is dict:
        array[at] = lanes
    elif type(at) is np.ndarray:
        array.ravel()[at[..., None] + np.arange(lanes.shape[-1])] = lanes
    else:
        array.ravel()[at : at + len(lanes)] = lanes


def _filled_in_python(lanes: Lanes, value: Any) -> Lanes:
    if type(value) is np.ndarray:
        return value[..., None] + np.zeros_like(lanes)
    return np.full(lanes.shape, value, np.float64)


def _store_in_machine_code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.args[2])
    builder.store(values[2], address, align=8)
    return context.get_dummy_value()


store = _define(_store_in_python, lambda *_: types.none, _store_in_machine_code)
#: `filled(lanes, value)` has the width of `lanes`, and `value` in each lane.
filled = _operation(_filled_in_python, lambda ir_, lanes, value: value)


def _on_bits(emit: Callable[..., Any]) -> Any:
    """An operation on the floats' bits. Only the series below use one, and only when compiled."""

    def apply(builder: Any, a: Any) -> Any:
        integers = ir.VectorType(ir.IntType(64), a.type.count)
        bits = emit(builder, builder.bitcast(a, integers), lambda n: integers([n] * a.type.count))
        return builder.bitcast(bits, a.type)

    return _operation(lambda a: NotImplemented, apply)


def compiled_form_of(python: Callable[..., Any], *, inline: bool = True) -> Callable[[Any], Any]:
    """Compiled kernels get the decorated function, and uncompiled ones the faster `python`.

    It is compiled as `inlined`, or else as `jitable`.
    """
    options: Any = _INLINING if inline else {"error_model": "numpy"}

    def define(function: Any) -> Any:
        overload(python, strict=False, jit_options=options)(lambda *_: function)
        return wraps(function)(python)

    return define


# Adding 2^52 to a small whole number leaves that number in the float's lowest bits.
_TWO_TO_52 = 2.0**52
_as_exponent = _on_bits(lambda ir_, bits, each: ir_.shl(bits, each(52)))
_exponent_of = _on_bits(lambda ir_, bits, each: ir_.or_(ir_.lshr(bits, each(52)), each(1075 << 52)))
_LOG_2 = math.log(2)
# Each series stops where its next term is below rounding error over the reduced range.
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / k for k in range(19, 0, -2))


@inlined
def _polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    value = filled(x, coefficients[0])
    for k in range(1, len(coefficients)):
        value = value * x + coefficients[k]
    return value


@compiled_form_of(lambda x: np.where(x > -700, np.exp(np.minimum(x, 709)), 0.0))
def exp(x: Lanes) -> Lanes:
    """Good to about 1e-13, and zero below -700."""
    clipped = minimum(maximum(x, -700.0), 709.0)
    biased = clipped * (1 / _LOG_2) + (_TWO_TO_52 + 1023)
    remainder = clipped - (biased - (_TWO_TO_52 + 1023)) * _LOG_2
    value = _polynomial(_EXP_SERIES, remainder) * _as_exponent(biased)
    return if_positive(x + 700.0, value, 0.0)


@compiled_form_of(lambda x: np.log(x))
def log(x: Lanes) -> Lanes:
    """Good to rounding error, for x from 1e-300 to 1e300."""
    exponent = _exponent_of(x * math.sqrt(2)) - (_TWO_TO_52 + 1023)
    power = _as_exponent(exponent + (_TWO_TO_52 + 1023))
    ratio = (x - power) / (x + power)
    return exponent * _LOG_2 + ratio * _polynomial(_ATANH_SERIES, ratio * ratio)


@inlined
def checked_log(value: Lanes) -> Lanes:
    """The log, and NaN for a value that is not safely within its range."""
    return if_positive(value - 1e-280, if_positive(1e280 - value, log(value), math.nan), math.nan)


@inlined
def log1p(x: Lanes) -> Lanes:
    """log(1 + x) for x >= 0, with the digits that adding 1 would lose."""
    x = minimum(x, 1e300)
    rounded = x + 1.0
    return log(rounded) + if_positive(1e-3 - x, x - (rounded - 1.0), 0.0)


def _scaled_erfc(position: float) -> float:
    # Maps -1 to 1 onto x from 25.8 to 0, where erfc(x) exp(x^2) (x + 3) is nearly a polynomial.
    x = 3 / (0.552 + 0.448 * position) - 3
    return math.erfc(x) * math.exp(x * x) * (x + 3)


_ERFC_SERIES = tuple(
    np.polynomial.chebyshev.cheb2poly(
        np.polynomial.chebyshev.chebinterpolate(np.vectorize(_scaled_erfc), 18)
    )[::-1].tolist()
)


@compiled_form_of(lambda x: np.array([*map(math.erfc, x.ravel().tolist())]).reshape(x.shape))
def erfc(x: Lanes) -> Lanes:
    """Good to about 1e-12 of its value, for x from 0 to 25."""
    inverse = 1.0 / (x + 3.0)
    position = (3 / 0.448) * inverse - 0.552 / 0.448
    return exp(-1.0 * x * x) * inverse * _polynomial(_ERFC_SERIES, position)


@jitable
def aligned_zeros(size: int) -> Any:
    """Zeros that start on a cache line, since a load that straddles two costs double."""
    padded = np.zeros(size + 7)
    skip = -(np.int64(padded.ctypes.data) // 8) % 8
    return padded[skip : skip + size]

"""The inner loops of the scans, on 64 values at once.

They are written in LLVM's portable vector types, which become AVX-512, AVX2, SSE or NEON as the
processor allows. numba alone would widen each byte before subtracting. All arrays are contiguous.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

#: To a type checker, which does not know that numba supplies the first argument.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic

LANES = 64
#: Columns that are added as bytes before widening, and the largest cap that cannot overflow then.
RUN, LARGEST_CAP = 4, 63
#: A byte times this fills a word, which loads into every lane faster than a byte does.
WORD = 0x01010101


@intrinsic
def lanes_within(_: Any, block: Any, probe: Any, caps: Any, limit: Any, sums: Any) -> Any:
    """sums[lane] = sum over j of min(|block[j, lane] - probe[j]|, caps[j]).

    Returns a bit for each lane whose sum is at most the limit. `block` has bytes, `probe` and
    `caps` words, and `sums` uint16. The columns are a multiple of RUN, at most 1,040.
    """

    def build(context: Any, code: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        block, probe, caps, sums = _arrays(context, code, signature, arguments)
        index = probe.nitems.type
        total = cgutils.alloca_once_value(code, _vector(16)(None))
        with cgutils.for_range_slice(code, index(0), probe.nitems, index(RUN)) as (start, _):
            run = _vector(8)(None)
            for offset in range(RUN):
                j = code.add(start, index(offset))
                words = (code.load(code.gep(array.data, [j])) for array in (probe, caps))
                value, cap = (code.bitcast(_repeated(code, word, 16), run.type) for word in words)
                column = _load(code, block, code.mul(j, index(LANES)))
                run = code.add(run, _capped_gaps(code, column, value, cap))
            code.store(code.add(code.load(total), code.zext(run, _vector(16))), total)
        total = code.load(total)
        code.store(total, code.bitcast(sums.data, total.type.as_pointer()), align=2)
        within = code.icmp_unsigned("<=", total, _repeated(code, arguments[3], LANES))
        return code.bitcast(within, ir.IntType(LANES))

    return types.uint64(block, probe, caps, types.uint16, sums), build


@intrinsic
def capped_sum(_: Any, row: Any, probe: Any, caps: Any, start: Any, stop: Any) -> Any:
    """The sum of min(|row - probe|, caps) from start to stop: a multiple of LANES, up to 16,384.

    The three are all uint8, or all uint16.
    """

    def build(context: Any, code: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        arrays, (start, stop) = _arrays(context, code, signature, arguments), arguments[3:]
        wide = _vector(2 * row.dtype.bitwidth)
        total = cgutils.alloca_once_value(code, wide(None))
        with cgutils.for_range_slice(code, start, stop, start.type(LANES)) as (i, _):
            gaps = _capped_gaps(code, *(_load(code, array, i) for array in arrays))
            code.store(code.add(code.load(total), code.zext(gaps, wide)), total)
        sums = code.zext(code.load(total), _vector(32))
        return _call(code, "llvm.vector.reduce.add", ir.IntType(32), sums)

    return types.uint32(row, probe, caps, types.intp, types.intp), build


@intrinsic
def first_lane(_: Any, lanes: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""

    def build(context: Any, code: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return code.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.uint64), build


def _vector(bits: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), LANES)


def _arrays(context: Any, code: ir.IRBuilder, signature: Any, arguments: Any) -> list[Any]:
    pairs = zip(signature.args, arguments, strict=True)
    return [context.make_array(t)(context, code, x) for t, x in pairs if isinstance(t, types.Array)]


def _load(code: ir.IRBuilder, array: Any, start: ir.Value) -> ir.Value:
    lanes = ir.VectorType(array.data.type.pointee, LANES)
    return code.load(code.bitcast(code.gep(array.data, [start]), lanes.as_pointer()), align=1)


def _repeated(code: ir.IRBuilder, value: ir.Value, count: int) -> ir.Value:
    first = code.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return code.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


def _capped_gaps(code: ir.IRBuilder, a: ir.Value, b: ir.Value, caps: ir.Value) -> ir.Value:
    high, low = (_call(code, name, a.type, a, b) for name in ("llvm.umax", "llvm.umin"))
    return _call(code, "llvm.umin", a.type, code.sub(high, low), caps)


def _call(code: ir.IRBuilder, name: str, result: ir.Type, *values: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [value.type for value in values])
    name = f"{name}.v{LANES}{values[0].type.element}"
    return code.call(cgutils.get_or_insert_function(code.module, kind, name), values)

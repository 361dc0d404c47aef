"""Teaches Numba to treat a mirror as `self`: attributes are its slots, and methods are inlined.

Reference counting would be most of the cost. A mirror's arrays have no count, and once every call
is inlined the compiler sees that, and drops the counting.
"""

import operator
from functools import cache
from hashlib import sha256
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, njit, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    register_jitable,
    register_model,
    unbox,
)
from numba.np.arrayobj import populate_array

from maze_tui.training.compiled.mirror import SLOT, Array, StructLayout

OPTIONS: dict[str, Any] = {"forceinline": True, "error_model": "numpy"}
_SCALARS = {"?7x": types.boolean, "q": types.int64, "d": types.float64}
_WORD = ir.IntType(64)


class Instance(types.Type):  # type: ignore[misc]
    """The address of a mirror's slots."""

    def __init__(self, layout: StructLayout) -> None:
        self.kind = layout.kind
        self.fields = {name: (slot, _type_of(form)) for name, slot, form in layout.fields}
        super().__init__(f"{self.kind.__name__}_{sha256(repr(layout).encode()).hexdigest()[:16]}")


def _type_of(form: str | Array | StructLayout) -> Any:
    if isinstance(form, StructLayout):
        return Instance(form)
    if isinstance(form, Array):
        is_text = form.dtype == np.uint8
        return types.unicode_type if is_text else types.Array(from_dtype(form.dtype), form[1], "C")
    return _SCALARS[form]


register_model(Instance)(models.OpaqueModel)


def _unbox(kind: Instance, address: Any, context: Any) -> Any:
    return NativeValue(context.pyapi.long_as_voidptr(address))


class _Attributes(AttributeTemplate):  # type: ignore[misc]
    """The Numba types of an `Instance`'s attributes and methods."""

    key = Instance

    def generic_resolve(self, owner: Instance, name: str) -> Any:
        if name in owner.fields:
            return owner.fields[name][1]
        member = getattr(owner.kind, name, None)
        if isinstance(member, FunctionType):
            return types.BoundFunction(_template_of(name), owner)
        return types.boolean if isinstance(member, bool) else None


def _no_note(self: object, table: str, state: int, action: int, cause: object) -> None:
    """Stand in for `note_cause`, since nobody listens to compiled code."""


def _method(owner: Instance, name: str) -> Any:
    function = _no_note if name == "note_cause" else getattr(owner.kind, name)
    return types.Dispatcher(_compiled(function))


@cache
def _compiled(function: FunctionType) -> Any:
    for used in map(function.__globals__.get, function.__code__.co_names):
        if isinstance(used, FunctionType):
            _allow(used)
    return njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)(function)


@cache
def _allow(function: FunctionType) -> None:
    register_jitable(**OPTIONS)(function)


@cache
def _template_of(name: str) -> type:
    """How a call of the method `name` is typed and lowered."""

    class Method(AbstractTemplate):  # type: ignore[misc]
        """The Numba signature of a call of that method."""

        key = (Instance, name)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            method = _method(self.this, name)
            return method.get_call_type(self.context, (self.this, *arguments), keywords).as_method()

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = context.get_function(_method(signature.args[0], name), signature)
        context.add_linking_libs(getattr(function, "libs", ()))
        return function(builder, arguments)

    lower_builtin(Method.key, Instance, types.VarArg(types.Any))(call)
    return Method


def _slot(builder: Any, address: Any, slot: int, kind: Any) -> Any:
    return builder.bitcast(builder.gep(address, [_WORD(slot * SLOT)]), kind.as_pointer())


def _get(context: Any, builder: Any, owner: Instance, address: Any, name: str) -> Any:
    if name not in owner.fields:
        return context.get_constant(types.boolean, getattr(owner.kind, name))
    first, kind = owner.fields[name]

    def word(offset: int) -> Any:
        return builder.load(_slot(builder, address, first + offset, _WORD))

    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder)
        size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        shape, strides = [word(1 + axis) for axis in range(kind.ndim)], [size]
        for length in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], length))
        populate_array(
            array, builder.inttoptr(word(0), array.data.type), shape, strides, size, None
        )
        return array._getvalue()
    if kind == types.unicode_type:
        text = cgutils.create_struct_proxy(kind)(context, builder)
        text.data, text.length = builder.inttoptr(word(0), text.data.type), word(1)
        text.kind, text.is_ascii, text.hash = text.kind.type(1), text.is_ascii.type(1), _WORD(-1)
        return text._getvalue()
    place = _slot(builder, address, first, context.get_data_type(kind))
    return context.unpack_value(builder, kind, place)


def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (owner, given), (address, value) = signature.args, arguments
    slot, kind = owner.fields[name]
    assert kind in _SCALARS.values(), f"compiled code can set only numbers, not {name}"
    place = _slot(builder, address, slot, context.get_data_type(kind))
    context.pack_value(builder, kind, context.cast(builder, value, given, kind), place)


def _length(owner: Any) -> Any:
    return (lambda owner: owner.__len__()) if isinstance(owner, Instance) else None


def _item(owner: Any, index: Any) -> Any:
    return (lambda owner, index: owner.__getitem__(index)) if isinstance(owner, Instance) else None


unbox(Instance)(_unbox)
infer_getattr(_Attributes)
lower_getattr_generic(Instance)(_get)
lower_setattr_generic(Instance)(_set)
overload(len, jit_options=OPTIONS, strict=False)(_length)
overload(operator.getitem, jit_options=OPTIONS, strict=False)(_item)

"""Turns a module into object code, with a function for each kernel and set of known arguments."""

from collections.abc import Callable, Hashable, Iterable
from importlib import import_module
from typing import Any, NamedTuple, get_type_hints

import llvmlite.binding as llvm

from .._base.errors import KernelError
from .assembly import Body, Module, Value, body, emit, perform, typed, writing
from .integers import Int, as_int
from .joins import Variables, in_common, mapped
from .lowering import lower
from .pointers import Pointer, Reference, received
from .records import dtype_of, role
from .target import checks_bounds, target_machine


class _Emitted(NamedTuple):
    name: str
    result: Any  # its run-time leaves show the types that are returned


def compile_module(module: str, constant: Hashable) -> bytes:
    """It lists its `ENTRIES`. LLVM unrolls and vectorises its loops only if it sets `VECTORISE`."""
    source = import_module(f"..{module}", __package__)
    return object_code(source.ENTRIES, constant, getattr(source, "VECTORISE", False))


def object_code(
    entries: Iterable[Callable[..., Any]], constant: Hashable, vectorise: bool = False
) -> bytes:
    """A line of entry names, then an object file."""
    module, names = Module(constant, checks_bounds()), []
    for entry in entries:
        _define_entry(module, entry.__wrapped__)  # type: ignore[attr-defined]
        names.append(entry.__name__)
    machine = target_machine()
    code = llvm.parse_assembly(module.text(), llvm.create_context())
    code.triple, code.data_layout = machine.triple, str(machine.target_data)
    code.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = vectorise
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(code, passes)
    object_file: bytes = machine.emit_object(code)
    return " ".join(names).encode() + b"\n" + object_file


def call_kernel(function: Any, arguments: Variables) -> Any:
    """Emit a call, and the function too if it is the first with these types and known values."""
    operands: list[Value] = []
    key = (function, *(_key(argument, operands) for argument in arguments.values()))
    module = body().module
    if key not in module.functions:
        _define(function, arguments, key)
    name, result = module.functions[key]
    kind = _struct(_leaves(result))
    returned = emit(f"call {kind} {name}({', '.join(map(typed, operands))})")
    if module.checks_bounds:
        body().require(emit(f"icmp eq ptr {emit('load ptr, ptr @fault')}, null"), None)
    places = iter(range(len(_leaves(result))))
    return _replaced(result, lambda leaf: emit(f"extractvalue {kind} {returned}, {next(places)}"))


def _define_entry(module: Module, function: Any) -> None:
    """A C function of the host's words: one for a fault's message, a spare, and two an argument."""
    kinds = get_type_hints(function, include_extras=True)
    del kinds["return"]
    passed = [name for name, kind in kinds.items() if role(kind) != "constant"]
    with writing(module) as code:
        words = Pointer("%words", int, 2 + 2 * len(passed))
        arguments = dict.fromkeys(kinds, module.constant)
        for place, name in enumerate(passed, 1):
            arguments[name] = received(words[2 * place :].name, kinds[name])
        result = call_kernel(function, arguments)
        code.close(f"ret {typed(as_int(0 if result is None else result))}")
        if module.checks_bounds:
            module.parts["@fault = private global ptr null"] = None
            code.open("fault")
            perform(f"store ptr {emit('load ptr, ptr @fault')}, ptr %words")
            code.close("store ptr null, ptr @fault\nret i64 0")
        _finish(code, f"i64 @entry_{function.__name__}(ptr %words)")


def _define(function: Any, arguments: Variables, key: Hashable) -> None:
    module = body().module
    name = f"@{function.__name__}.{next(module.numbers)}"
    # What a call from within itself gives, before the body has shown it.
    promised = None if function.__annotations__.get("return") is None else Int("0")
    module.functions[key] = _Emitted(name, promised)
    with writing(module) as code:
        parameters: list[str] = []

        def parameter(argument: Any) -> Any:
            def declare(leaf: Value) -> str:
                notes = ""
                if isinstance(argument, Reference):  # so that its fields may be read early
                    notes = (
                        f" dereferenceable({dtype_of(argument._record, module.constant).itemsize})"
                    )
                parameters.append(f"{leaf.type}{notes} {(register := code.new_name())}")
                return register

            return _replaced(argument, declare)

        result = lower(function, {name: parameter(each) for name, each in arguments.items()})
        kind, returned = _struct(leaves := _leaves(result)), "zeroinitializer"
        for place, leaf in enumerate(leaves):
            returned = emit(f"insertvalue {kind} {returned}, {typed(leaf)}, {place}")
        code.close(f"ret {kind} {returned}")
        if module.checks_bounds:
            code.open("fault")
            code.close(f"ret {kind} zeroinitializer")
        if kind != _struct(_leaves(promised)) and any(f" {name}(" in line for line in code.lines):
            raise KernelError(f"{code.place}: a recursive kernel must return an integer or None.")
        _finish(code, f"internal {kind} {name}({', '.join(parameters)}) noinline")
    module.functions[key] = _Emitted(name, result)


def _finish(code: Body, head: str) -> None:
    lines = [f"define {head} nounwind {{", "start:", *code.stack, *code.lines, "}"]
    code.module.parts["\n".join(lines)] = None


def _is_known(variable: Any) -> bool:
    """A constant that is a named tuple stays known, whatever numbers it holds."""
    is_plain = isinstance(variable, int) or type(variable) in (tuple, list)
    return not is_plain and variable is body().module.constant


def _replaced(variable: Any, new_name: Callable[[Value], str]) -> Any:
    """With each integer, vector and address in another register."""

    def change(leaf: Any) -> Any:
        if not isinstance(leaf, Value | int):
            return leaf
        (value,) = in_common(leaf)
        return value.renamed(new_name(value))

    return variable if _is_known(variable) else mapped(change, variable)


def _leaves(variable: Any) -> list[Value]:
    leaves: list[Value] = []
    _key(variable, leaves)
    return leaves


def _key(variable: Any, leaves: list[Value]) -> Any:
    """All that is known of a variable. Its run-time parts are added to `leaves`."""
    if _is_known(variable):
        return "constant"
    if isinstance(variable, tuple | list):
        return type(variable), *(_key(part, leaves) for part in variable)
    if isinstance(variable, Reference):
        return variable._record, _key(variable._address, leaves)
    if isinstance(variable, Pointer):
        leaves.append(variable)
        return variable.item, variable.family, _key(variable.length, leaves)
    if isinstance(variable, Value | int):
        leaves += in_common(variable)
        return leaves[-1].type
    return type(variable), variable


def _struct(leaves: list[Value]) -> str:
    return f"{{{', '.join(leaf.type for leaf in leaves)}}}"

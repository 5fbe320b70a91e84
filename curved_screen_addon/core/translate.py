"""Runs a NumPy formula on traced values, and writes it out in another language, function by function."""

import inspect
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from types import FrameType, FunctionType
from typing import NamedTuple, cast

import numpy as np

from .arrays import Array, Value
from .bend import Triple

Formula = Callable[..., object]
# The sizes of values. A matrix is 4 × 4.
SCALAR, MATRIX = 1, 16
_INFIX = {"less": ("<", 1), "add": ("+", 2), "subtract": ("-", 2), "multiply": ("*", 3), "divide": ("/", 3)}
_ATOM = 5


class Language(NamedTuple):
    """Format strings. `calls` spells NumPy's functions, or gives a formula that stands in for one."""

    types: Mapping[int, str]
    calls: Mapping[str, str | Formula]
    function: str = "{type} {name}({parameters}) {{\n{body}\n}}"
    parameter: str = "{type} {name}"
    local: str = "    {type} {name} = {value};"
    result: str = "    return {};"
    vector: str = "{type}({parts})"
    parts: tuple[str, ...] = (".x", ".y", ".z")
    choice: str = "{0} ? {1} : {2}"
    comment: str = "// {}"
    variable: str = "{}"
    reserved: Mapping[str, str] = {}


class Term:
    """A traced value: a format string and its operands. `rank` says how tightly it binds."""

    def __init__(
        self, scope: "Scope", text: str, operands: "list[tuple[Term, int]]", size: int, rank: int
    ) -> None:
        self.scope, self.text, self.operands, self.size, self.rank = scope, text, operands, size, rank

    @staticmethod
    def _operator(name: str, reflected: bool = False) -> Callable[["Term", object], "Term"]:
        return lambda self, other: self.scope.apply(name, *((other, self) if reflected else (self, other)))

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __lt__, __matmul__ = _operator("less"), _operator("matmul")

    def __neg__(self) -> "Term":
        return self.scope.term("-{0}", [(self, _ATOM)], rank=4)

    def __getitem__(self, index: int) -> "Term":
        return self.scope.term("{0}" + self.scope.language.parts[: self.size][index], [(self, _ATOM)])

    def __iter__(self) -> Iterator["Term"]:
        return (self[index] for index in range(self.size))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: object) -> "Term":
        return self.scope.apply(ufunc.__name__, *operands)

    def __array_function__(
        self, function: Formula, types: object, operands: tuple[object, ...], _: object
    ) -> "Term":
        return self.scope.apply(function.__name__, *operands)


class Scope:
    """The terms of one function. One that is asked for twice is made once."""

    def __init__(self, source: "ShaderSource") -> None:
        self.source, self.language = source, source.language
        self.terms: dict[object, Term] = {}
        # What to call a term that the formula gives no name.
        self.hints: dict[Term, str] = {}

    def term(
        self, text: str, operands: list[tuple[Term, int]], size: int = SCALAR, rank: int = _ATOM
    ) -> Term:
        return self.terms.setdefault((text, *operands), Term(self, text, operands, size, rank))

    def of(self, value: object) -> Term:
        if isinstance(value, Term):
            return value
        if isinstance(value, tuple):
            text = self.language.vector.format(type=self.language.types[len(value)], parts=_slots(len(value)))
            return self.term(text, [(self.of(part), 0) for part in value], len(value))
        number = f"{cast(float, value):.9g}"
        return self.term(
            number if "." in number else number.replace("e", ".0e") + ".0" * ("e" not in number), []
        )

    def apply(self, name: str, *values: object) -> Term:
        operands = list(map(self.of, values))
        if name in _INFIX:
            sign, rank = _INFIX[name]
            return self.term(f"{{0}} {sign} {{1}}", [(operands[0], rank), (operands[1], rank + 1)], rank=rank)
        if name == "where":
            return self.term(self.language.choice, [(each, 1) for each in operands], rank=0)
        if callable(call := self.language.calls[name]):
            return self.call(call, *operands)
        return self.term(call, [(each, 0) for each in operands], operands[-1].size)

    def call(self, formula: Formula, *values: object) -> Term:
        name, size = self.source.define(formula)
        term = self.term(f"{name}({_slots(len(values))})", [(self.of(each), 0) for each in values], size)
        self.hints[term] = f"{formula.__name__.strip('_')}_result"
        return term


class ShaderSource:
    """The functions written so far, each after those that it calls."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.functions: list[str] = []
        self._defined: dict[Formula, tuple[str, int]] = {}

    def define(self, formula: Formula) -> tuple[str, int]:
        """Writes a formula once, and returns its name and the size of its result."""
        if formula not in self._defined:
            self._defined[formula] = self._write(cast(FunctionType, formula))
        return self._defined[formula]

    def _write(self, formula: FunctionType) -> tuple[str, int]:
        language, scope, sizes = self.language, Scope(self), {Value: SCALAR, Triple: 3, Array: MATRIX}
        parameters = {
            scope.term(
                language.variable.format(language.reserved.get(name, name)), [], sizes[each.annotation]
            ): name
            for name, each in inspect.signature(formula).parameters.items()
        }
        value, variables = _run(formula, scope, list(parameters))
        result = scope.of(value)
        names = {term: name for name, term in reversed(variables.items()) if isinstance(term, Term)}
        lines = self._lines(result, scope.hints, names, {term.text for term in parameters})
        is_public = formula.__name__.startswith("curved_screen_")
        name = formula.__name__ if is_public else f"cs_{formula.__name__.strip('_')}"
        listed = (
            language.parameter.format(type=language.types[term.size], name=term.text) for term in parameters
        )
        parts = {
            "type": language.types[result.size],
            "parameters": ", ".join(listed),
            "body": "\n".join(lines),
        }
        # Some compilers refuse anything but ASCII, even in a comment.
        comments = [language.comment.format(line) for line in (inspect.getdoc(formula) or "").splitlines()]
        self.functions.append(
            "\n".join([*map(_ascii, comments), language.function.format(name=name, **parts)])
        )
        return name, result.size

    def _lines(
        self, result: Term, hints: dict[Term, str], names: dict[Term, str], taken: set[str]
    ) -> list[str]:
        """Writes a variable for each term that has a name in the formula, or that is used twice."""
        language, lines, written = self.language, [], dict[Term, tuple[str, int]]()
        reached = [result]
        for term in reached:
            reached += [each for each, _ in term.operands if each not in reached]
        uses = Counter(each for term in dict.fromkeys(reached) for each, _ in term.operands)

        def write(term: Term, least_rank: int) -> str:
            if term not in written:
                text = term.text.format(*(write(*operand) for operand in term.operands))
                written[term] = text, term.rank
                is_plain = not term.operands or term.text[3:] in language.parts
                if not is_plain and term != result and (term in names or uses[term] > 1):
                    stem = names.get(term) or hints.get(term, "part")
                    spellings = (language.variable.format(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
                    name = next(each for each in spellings if each not in taken)
                    taken.add(name)
                    lines.append(language.local.format(type=language.types[term.size], name=name, value=text))
                    written[term] = name, _ATOM
            text, rank = written[term]
            return text if rank >= least_rank else f"({text})"

        last = language.result.format(write(result, 0))
        return [*lines, last]


def _run(formula: FunctionType, scope: Scope, arguments: list[Term]) -> tuple[object, dict[str, object]]:
    """Runs a formula, and returns its result and its variables. The formulas that it uses become calls."""
    frames: list[FrameType] = []

    def calling(other: Formula) -> Formula:
        return lambda *values: scope.call(other, *values)

    def keep_frame(frame: FrameType, *_: object) -> None:
        if frame.f_code is formula.__code__:
            frames.append(frame)

    calls = {
        name: calling(each) for name, each in formula.__globals__.items() if isinstance(each, FunctionType)
    }
    profiler = sys.getprofile()
    sys.setprofile(keep_frame)
    try:
        result = FunctionType(formula.__code__, {**formula.__globals__, **calls})(*arguments)
    finally:
        sys.setprofile(profiler)
    return result, dict(frames[0].f_locals)


def _slots(count: int) -> str:
    return ", ".join(f"{{{place}}}" for place in range(count))


def _ascii(text: str) -> str:
    return text.replace("θ", "theta").replace("−", "-").replace("·", " * ").encode("ascii").decode()

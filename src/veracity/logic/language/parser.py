"""Text to syntax, by Lark. Nothing in the text is ever run."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedInput, v_args
from lark.tree import Meta

from veracity.errors import InputError, LimitError, OptionError
from veracity.logic.language.syntax import Kind, Node, Place, Policy, Program, Rule, fold_name
from veracity.read.formats.text import as_utf8

MAX_DEPTH = 100
MAX_PARTS = 100_000

_COMPARATORS = {
    "==": "=", "is": "=", "<>": "!=", "≠": "!=", "is not": "!=",
    "≤": "<=", "≥": ">=", "is before": "<", "is after": ">",
}  # fmt: skip
_EXAMPLES = {
    "rules": "A rule reads like: death > birth, or: if status = \"alive\" then age < 125",
    "policies": "A policy reads like: reject if age < 0, or: release to ann if confidence > 0.9",
    "statement": "A statement reads like: not comedy, or: if comedy and short then watch",
}  # fmt: skip


def read_program(source: str | Path, start: str) -> Program:
    """The "rules" or "policies" of a file, or of a string that holds a line break."""
    if isinstance(source, str) and "\n" in source:
        return _program(source, start, f"the {start}")
    if not isinstance(source, str | Path):
        raise OptionError(f"{start} are a path, or text with at least one line break.")
    try:
        raw = Path(source).read_bytes()
    except OSError as error:
        raise InputError(
            f"cannot read {source}: {error.strerror}. Give the path of a file of {start} or, "
            "in Python, their text with a line break in it."
        ) from None
    return _program(as_utf8(raw, str(source), None)[0].decode(), start, str(source))


def parse_statement(text: str, origin: str) -> Node:
    return _within_limits(_parse(text, "statement", origin))


def _program(text: str, start: str, origin: str) -> Program:
    program = Program(origin, re.sub(r"\r\n?", "\n", text))
    defined: dict[str, Node] = {}
    for line in _parse(program.text, start, origin):
        match line:
            case Rule():
                program.rules.append(replace(line, formula=_expand(line.formula, defined)))
            case Policy():
                program.policies.append(replace(line, condition=_expand(line.condition, defined)))
            case dict():
                defined |= {name: _expand(body, defined) for name, body in line.items()}
            case _:
                program.several += line
    if start == "rules" and not (program.rules or program.several):
        raise InputError(f"{origin} holds no rule. Write one like: death > birth")
    return program


def _parse(text: str, start: str, origin: str) -> Any:
    try:
        tree = _parser().parse(text, start=start)
    except UnexpectedInput as error:
        raise _syntax_error(error, text, origin, _EXAMPLES[start]) from None
    return _Builder(text, origin).transform(tree)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=list(_EXAMPLES), propagate_positions=True)


def _syntax_error(error: UnexpectedInput, text: str, origin: str, example: str) -> InputError:
    token, column = getattr(error, "token", None), error.column
    if token is None:
        problem = f"{text[error.pos_in_stream or 0]!r} is out of place"
    elif token.type in ("$END", "_NEWLINE"):
        problem = "the line ends too soon"
        column = token.end_column or 1 if token.type == "$END" else column
    else:
        problem = f"{str(token)!r} is out of place"
    return Place(origin, error.line, column).error(
        f'{problem}. Put text in "quotes" and names with spaces in `backticks`. {example}'
    )


def _within_limits(formula: Node) -> Node:
    level, count = [formula], 0
    for _ in range(MAX_DEPTH):
        if not (level := [part for node in level for part in node.parts]):
            return formula
        if (count := count + len(level)) > MAX_PARTS:
            break
    raise LimitError(
        f"{formula.place}: with its shorthands written out, this is nested more than {MAX_DEPTH} "
        f"deep or has more than {MAX_PARTS:,} parts. Split it into several lines."
    )


def _expand(formula: Node, defined: dict[str, Node]) -> Node:
    """Put each `let` in place of its name. In `a.name`, the attributes it reads are those of a."""

    def expand(reference: Node) -> Node:
        body = defined.get(fold_name(reference.word))
        if body is None or reference.kind == "name":
            return body or reference
        return body.rewritten(
            lambda inner: replace(inner, kind="attribute", parts=inner.parts or reference.parts)
        )

    return _within_limits(_within_limits(formula).rewritten(expand))


@v_args(meta=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    """One method for each production of the grammar."""

    def __init__(self, text: str, origin: str) -> None:
        super().__init__()
        self._text, self._origin = text, origin

    def _place(self, meta: Meta) -> Place:
        return Place(self._origin, meta.line, meta.column)

    def _node(self, meta: Meta, kind: Kind, word: str = "", *parts: Node) -> Node:
        return Node(kind, str(word), parts, self._place(meta))

    def _title(self, meta: Meta, label: str | None) -> str:
        return label or " ".join(self._text[meta.start_pos : meta.end_pos].split())

    def rules(self, meta: Meta, lines: list[Any]) -> list[Any]:
        return lines

    policies = several = rules

    def rule(self, meta: Meta, children: list[Any]) -> Rule:
        label, usually, variables, formula = children
        name, place = self._title(meta, label), self._place(meta)
        return Rule(name, variables or (), formula, place, usual=bool(usually))

    def variables(self, meta: Meta, names: list[Token]) -> tuple[str, ...]:
        return tuple(map(fold_name, names))

    def definition(self, meta: Meta, children: list[Node]) -> dict[str, Node]:
        return {fold_name(children[0].word): children[1]}

    def integrity(self, meta: Meta, children: list[Any]) -> Policy:
        label, action, condition = children
        return Policy(self._title(meta, label), action.lower(), condition, self._place(meta))

    def release(self, meta: Meta, children: list[Any]) -> Policy:
        label, users, purposes, condition = children
        name, place = self._title(meta, label), self._place(meta)
        return Policy(name, "release", condition, place, users or (), purposes or ())

    def words(self, meta: Meta, children: list[Node]) -> tuple[str, ...]:
        return tuple(child.word for child in children)

    def statement(self, meta: Meta, children: list[Node]) -> Node:
        return children[0]

    def label(self, meta: Meta, children: list[Token]) -> str:
        return children[0][1:-1]

    def implication(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "if", "", *children)

    def disjunction(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "or", "", *children)

    def conjunction(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "and", "", *children)

    def negation(self, meta: Meta, children: list[Node]) -> Node:
        return children[0].negated()

    def unless(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "not", "unless", *children)

    def comparator(self, meta: Meta, words: list[Token]) -> str:
        spelled = " ".join(words).lower()
        return _COMPARATORS.get(spelled, spelled)

    def comparison(self, meta: Meta, children: list[Any]) -> Node:
        links = [
            self._node(meta, "comparison", children[at], children[at - 1], children[at + 1])
            for at in range(1, len(children), 2)
        ]
        return links[0] if len(links) == 1 else self._node(meta, "and", "", *links)

    def member(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "member", "", *children)

    def not_member(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "member", "", *children).negated()

    def missing(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "missing", "", *children)

    def not_missing(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "missing", "", *children).negated()

    def arithmetic(self, meta: Meta, children: list[Any]) -> Node:
        return self._node(meta, "arithmetic", children[1], children[0], children[2])

    def minus(self, meta: Meta, children: list[Node]) -> Node:
        (amount,) = children
        if amount.kind == "number" and not amount.word.startswith("-"):
            return self._node(meta, "number", f"-{amount.word}")
        return self._node(meta, "arithmetic", "*", self._node(meta, "number", "-1"), amount)

    def percentage(self, meta: Meta, children: list[Token]) -> Node:
        return self._node(meta, "percentage", f"{children[0]}%")

    def number(self, meta: Meta, children: list[Any]) -> Node:
        digits, unit = children
        amount = self._node(meta, "number", digits.replace("_", ""))
        if unit is None:
            return amount
        return self._node(meta, "duration", unit.lower().removesuffix("s"), amount)

    def date(self, meta: Meta, children: list[Token]) -> Node:
        return self._node(meta, "date", children[0])

    def attribute(self, meta: Meta, children: list[Node]) -> Node:
        return self._node(meta, "attribute", children[1].word, children[0])

    def call(self, meta: Meta, children: list[Any]) -> Node:
        return self._node(meta, "call", children[0].lower(), *filter(None, children[1:]))

    def name(self, meta: Meta, children: list[Token]) -> Node:
        kind: Kind = "truth" if children[0].lower() in ("true", "false") else "name"
        return self._node(meta, kind, children[0].strip("`"))

    def text(self, meta: Meta, children: list[Token]) -> Node:
        return self._node(meta, "text", children[0][1:-1])

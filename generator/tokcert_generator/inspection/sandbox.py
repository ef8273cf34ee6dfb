"""Renders chat templates as `transformers` does. It runs alone, in a process with limits.

It reads `{"templates": [...], "variables": [...]}`, and writes a line for each template.
"""

import json
import sys
from datetime import datetime
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

_MEMORY = 512 * 2**20
_LONGEST_PROMPT = 1_000_000
_NOW = datetime(2025, 3, 4, 5, 6, 7)


class _Generation(Extension):
    """`{% generation %}` marks the assistant's text, and prints it."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def _refuse(message: str) -> None:
    raise jinja2.TemplateError(message)


def _to_json(
    value: Any,
    ensure_ascii: bool = False,
    indent: Any = None,
    separators: Any = None,
    sort_keys: bool = False,
) -> str:
    return json.dumps(
        value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys
    )


def _environment() -> jinja2.Environment:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
    )
    environment.filters["tojson"] = _to_json
    environment.globals |= {"raise_exception": _refuse, "strftime_now": _NOW.strftime}
    return environment


def _render(template: jinja2.Template, variables: dict[str, Any]) -> dict[str, str]:
    prompt = ""
    try:
        for part in template.generate(**variables):
            prompt += part
            if len(prompt) > _LONGEST_PROMPT:
                raise MemoryError
    except MemoryError:
        raise
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"[:200]}
    return {"prompt": prompt}


def main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    request = json.load(sys.stdin)
    for source in request["templates"]:
        try:
            template = _environment().from_string(source)
        except jinja2.TemplateSyntaxError as error:
            reply: Any = {"syntax": f"line {error.lineno}: {error.message}"[:200]}
        except (RecursionError, SyntaxError):
            reply = {"syntax": "it is nested too deeply"}
        else:
            reply = {"renders": [_render(template, one) for one in request["variables"]]}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()

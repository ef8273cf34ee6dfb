"""The report as one page, which needs no other file and runs no script."""

import re
from typing import TYPE_CHECKING, Any

from tokcert.console.text import counted, visible
from tokcert.reports import example_wording, unicode_map, verdict_wording, wording
from tokcert.reports.alignment import align
from tokcert.reports.types import Report
from tokcert.suite.model import family_of

if TYPE_CHECKING:
    from jinja2 import Environment

_CODE = re.compile("`([^`]+)`")
_ESCAPE = re.compile(r"(\\u[0-9a-f]{4}|\\U[0-9a-f]{8}|\\.)")


def report_html(report: Report) -> str:
    claimed = wording.claimed(report)
    families = list(dict.fromkeys(map(family_of, claimed)))
    page = _environment().get_template("report.html")
    return page.render(report=report, claimed=claimed, families=families)


def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("tokcert.reports", "page"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        wording=wording,
        example_wording=example_wording,
        verdict_wording=verdict_wording,
        counted=counted,
        unicode_map=unicode_map,
        align=align,
        family_of=family_of,
        split_code=_CODE.split,
        split_escapes=_ESCAPE.split,
    )
    return environment


def _shown(value: Any) -> Any:
    """Every value passes through here, so no template can forget. Markup is a subclass."""
    return visible(value) if type(value) is str else value

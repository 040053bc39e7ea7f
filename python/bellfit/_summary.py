"""Named results."""

import ctypes
import html
import json
from typing import Any, TypeVar

from bellfit._native.library import Handle, lib, warning_text

Self = TypeVar("Self", bound="Summary")


class Summary(dict[str, Any]):
    """Named results: a dict of the fields that the command prints under `--json`.

    Printing it shows the command's text instead, with any warnings. `dict(summary)` shows the
    fields.

    Attributes
    ----------
    text : the results in sentences and tables, without the warnings.
    """

    text = ""

    @classmethod
    def _of(cls: type[Self], handle: Handle) -> Self:
        fields = Handle(lib.bf_free, lib.bf_summary_json, handle)
        summary = cls(json.loads(ctypes.string_at(fields.address)))
        summary.text = lib.bf_summary_text(handle).decode()
        summary["warnings"] = [warning_text(one) for one in summary.get("warnings", ())]
        return summary

    def __repr__(self) -> str:
        warnings = "".join(f"\nWarning: {one}" for one in self.get("warnings", ()))
        return f"{self.text}{warnings}".rstrip("\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return f'<pre style="overflow-x: auto; white-space: pre">{html.escape(repr(self))}</pre>'


def summary_from(function: Any, *arguments: object) -> Summary:
    return Summary._of(Handle(lib.bf_summary_free, function, *arguments))

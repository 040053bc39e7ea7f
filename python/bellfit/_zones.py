"""The clock that a fit follows: the one that is named, or else a frame's own."""

import re
from typing import Any

import narwhals.stable.v2 as nw

from bellfit._inputs import labelled
from bellfit._native.options import Options
from bellfit._warnings import warn

CALENDAR_TERM = re.compile(r"\b(hour|weekday|monthday|month)\s*\(")


def zone_name(zone: object) -> str:
    """From a name or a tzinfo, which writes a fixed offset as "UTC+01:00"."""
    return re.sub(r"^UTC(?=[+-])", "", str(zone))


def zones_of(X: Any, read: set[str]) -> dict[str, str | None]:
    """Of a frame's columns of times among those that are read. None is for one without a zone."""
    types = {
        str(label): one.dtype for label, one in (labelled(X) or {}).items() if str(label) in read
    }
    return {name: one.time_zone for name, one in types.items() if isinstance(one, nw.Datetime)}


def own_zone(zones: dict[str, str | None], time: str | None) -> str | None:
    """That of the time column, or the one that all the columns share."""
    found = {zones[time]} if time in zones else set(zones.values())
    zone = found.pop() if len(found) == 1 else None
    if zone is None or zone_name(zone) == "UTC":
        return None
    try:
        Options({"zone": zone_name(zone)})
    except ValueError:
        warn([f"the frame's zone {zone!r} is unknown, so cycles follow UTC; zone names the clock"])
        return None
    return zone_name(zone)


def choose_zone(X: Any, read: set[str], settings: dict[str, Any], is_automatic: bool) -> str | None:
    """A manual model's cycles keep to UTC unless it has calendar terms, or a zone is named."""
    zones = zones_of(X, read)
    if settings["zone"] is not None and zones and not any(zones.values()):
        warn(
            [
                f"the times in '{next(iter(zones))}' name no zone, so they count as UTC; if they "
                "are on the local clock already, leave zone out"
            ]
        )
    expressions = str([settings.get(name) for name in ("kernel", "basis", "group_basis")])
    if settings["zone"] is None and (is_automatic or CALENDAR_TERM.search(expressions)):
        return own_zone(zones, settings["time"])
    return None if settings["zone"] is None else zone_name(settings["zone"])

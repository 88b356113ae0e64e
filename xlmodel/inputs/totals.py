"""Figures that speak of other periods: full years and years to date among the quarters, and opening counts."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from xlmodel.inputs.disclosures import Entry
from xlmodel.inputs.labels import MEASURES
from xlmodel.inputs.numbers import figure_text, tidy
from xlmodel.inputs.periods import period_label
from xlmodel.inputs.problems import Findings, listing
from xlmodel.inputs.rounding import leeway

_FLOWS = ("add", "loss", "net_add", "revenue")


def fold_totals(entries: list[Entry], year_end: int, findings: Findings) -> list[Entry]:
    """Entries that do not overlap, oldest first.

    A longer period is checked against those inside it, and supplies what only one of them lacks: a 10-K gives the
    year, and the fourth quarter is what remains of it.
    """
    kept: list[Entry] = []
    totals, supplied, merged, disagreements = [], [], [], []
    for entry in sorted(entries, key=lambda entry: (entry.months, entry.first)):
        touched = [other for other in kept if other.first <= entry.last and entry.first <= other.last]
        parts = sorted((other for other in touched if other.figures), key=lambda part: part.first)
        if touched and not entry.figures:
            continue
        if straddling := [part for part in parts if part.first < entry.first or part.last > entry.last]:
            findings.fault(
                entry.place,
                f"{entry.label} overlaps {straddling[0].label} ({straddling[0].place}).",
                "Correct one of them, or set fiscal_year_end if the company's year does not end in December.",
            )
            continue
        kept = [other for other in kept if other not in touched]
        if not parts:
            kept.append(entry)
            continue
        totals.append(entry.label)
        parts = _covering(entry, parts, year_end)
        if disagreement := _disagreement(entry, parts):
            disagreements.append((entry, disagreement))
        elif _separates(entry) and not any(map(_separates, parts)) and entry.figures.keys() & {"add", "loss"}:
            totals.pop()
            merged.append(entry.label)
            parts = [_merged(entry, parts)]
        else:
            filled = _filled(entry, parts)
            supplied += [new.label for new, old in zip(filled, parts, strict=True) if new.figures != old.figures]
            parts = filled
        kept += parts
    _report(totals, supplied, disagreements, findings)
    if merged:
        findings.warnings.append(
            f"Adds or losses are given only for the whole of {listing(merged)}, so the periods within are read as one."
        )
    kept.sort(key=lambda entry: entry.first)
    filled_rows = [row for row, entry in enumerate(kept) if entry.figures]
    return kept[filled_rows[0] : filled_rows[-1] + 1] if filled_rows else []


def fold_openings(entries: list[Entry], year_end: int, findings: Findings) -> list[Entry]:
    """Each opening count becomes the ending count of the period before, or is checked against it."""
    slack = [leeway(np.array([entry.figures.get(name, np.nan) for entry in entries])) for name in ("opening", "end")]
    folded: list[Entry] = []
    for row, entry in enumerate(entries):
        opening = entry.figures.get("opening")
        before = folded[-1] if folded and folded[-1].last == entry.first - 1 else None
        if opening and before is None:
            first = max(entry.first - entry.months, folded[-1].last + 1 if folded else 0)
            before = Entry(first, entry.first - 1, period_label(first, entry.first - 1, year_end), entry.place, {}, {})
            folded.append(before)
        if opening is not None and before is not None:
            if "end" not in before.figures:
                folded[-1] = _with(before, "end", opening, entry.place_of("opening"))
            else:
                gap = opening - before.figures["end"]
                unexplained = min(abs(gap), abs(gap - entry.figures.get("adjustment", 0)))
                if unexplained > (slack[0][row] + slack[1][row - 1]) * (1 + 1e-9):
                    findings.fault(
                        entry.place_of("opening"),
                        f"{entry.label} opens with {figure_text(opening)} customers, but {before.label} ended with "
                        f"{figure_text(before.figures['end'])}: a break of {figure_text(gap)}.",
                        f"If customers were bought, sold or redefined, enter {figure_text(gap)} under adjustment in "
                        f"{entry.label}. Otherwise correct the count.",
                    )
        folded.append(entry)
    # A spreadsheet often carries the last count forward into a period that is not yet reported.
    while folded and folded[-1].figures.keys() <= {"opening"}:
        folded.pop()
    return folded


def _covering(total: Entry, parts: list[Entry], year_end: int) -> list[Entry]:
    """The parts, with an empty entry for each stretch of the total that they leave out."""
    edges = [total.first - 1, *(month for part in parts for month in (part.first - 1, part.last)), total.last]
    gaps = [(before + 1, last) for before, last in list(pairwise(edges))[::2] if last > before]
    empty = [Entry(first, last, period_label(first, last, year_end), total.place, {}, {}) for first, last in gaps]
    return sorted(parts + empty, key=lambda part: part.first)


def _disagreement(total: Entry, parts: list[Entry]) -> str:
    for measure in ("end", *_FLOWS):
        figures = [part.figures.get(measure, math.nan) for part in (parts[-1:] if measure == "end" else parts)]
        stated, summed = total.figures.get(measure, math.nan), float(np.nansum(figures))
        slack = leeway(np.array([stated, *figures])).sum() + 1e-3 * abs(stated)
        complete = not np.isnan(figures).any()
        if (abs(summed - stated) if complete else summed - stated if measure != "net_add" else 0) > slack:
            return (
                f"{total.label} gives {figure_text(stated)} for {MEASURES[measure]}, but the periods within it give "
                f"{figure_text(summed)}."
            )
    return ""


def _filled(total: Entry, parts: list[Entry]) -> list[Entry]:
    parts = list(parts)
    for measure, stated in total.figures.items():
        lacking = [row for row, part in enumerate(parts) if measure not in part.figures]
        rest = tidy(round(stated - sum(part.figures.get(measure, 0) for part in parts), 9))
        if measure in ("end", "opening"):
            row = len(parts) - 1 if measure == "end" else 0
            if row in lacking:
                parts[row] = _with(parts[row], measure, stated, total.place_of(measure))
        elif measure == "churn_pct":
            if not any(map(_separates, parts)):
                parts = [_with(part, measure, stated, total.place_of(measure)) for part in parts]
        elif len(lacking) == 1 and (rest > 0 or measure in ("net_add", "adjustment")):
            parts[lacking[0]] = _with(parts[lacking[0]], measure, rest, total.place_of(measure))
    return parts


def _separates(entry: Entry) -> bool:
    """Whether the entry tells adds from losses, which counts alone cannot."""
    return bool(entry.figures.keys() & {"add", "loss", "churn_pct"})


def _merged(total: Entry, parts: list[Entry]) -> Entry:
    """The total, with whatever it lacks and its parts supply."""
    for measure in MEASURES:
        sources = {"end": parts[-1:], "opening": parts[:1]}.get(measure, parts)
        figures = [part.figures[measure] for part in sources if measure in part.figures]
        if measure not in total.figures and figures and (len(figures) == len(sources) or measure == "adjustment"):
            total = _with(total, measure, tidy(sum(figures)), sources[-1].place_of(measure))
    return total


def _with(entry: Entry, measure: str, figure: float, place: str) -> Entry:
    return replace(entry, figures={**entry.figures, measure: figure}, places={**entry.places, measure: place})


def _report(totals: list[str], supplied: list[str], disagreements: list[tuple[Entry, str]], findings: Findings) -> None:
    if 2 * len(disagreements) > len(totals):
        for entry, disagreement in disagreements:
            findings.fault(
                entry.place,
                disagreement,
                "Correct it or remove it. If the company's year does not end in December, set fiscal_year_end. If the "
                "shorter periods hold year-to-date figures, label them so: 6M 2015, 9M 2015.",
            )
    else:
        findings.warnings.extend(f"{disagreement} The shorter periods are used." for _, disagreement in disagreements)
    if totals:
        findings.warnings.append(
            f"Read {listing(totals)} as totals of shorter periods, not as periods of their own."
            + (f" They supply what was missing in {listing(dict.fromkeys(supplied))}." if supplied else "")
        )

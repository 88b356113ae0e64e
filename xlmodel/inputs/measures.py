"""Pick each measure's line from a table of filings, and bring its figures to one sign and one unit."""

from collections import defaultdict
from dataclasses import dataclass, replace
from difflib import get_close_matches
from statistics import median

from xlmodel.inputs.cells import quoted
from xlmodel.inputs.filing_settings import CHURN_MONTHS
from xlmodel.inputs.filings import LEAST_CHURN
from xlmodel.inputs.grid import Percent
from xlmodel.inputs.labels import MEASURES, Meaning, has, meaning_of, power_of, words_of
from xlmodel.inputs.layout import Series, Table, read_figures
from xlmodel.inputs.numbers import figure_text, tidy
from xlmodel.inputs.problems import Findings, listing
from xlmodel.inputs.setting import Settings

COUNTS = ("end", "opening", "add", "loss", "net_add", "adjustment")


@dataclass(frozen=True)
class Line:
    """A series with its numbers, None where undisclosed."""

    series: Series
    figures: list[float | None]

    @property
    def known(self) -> list[float]:
        return [figure for figure in self.figures if figure is not None]

    @property
    def power(self) -> int | None:
        return power_of(f"{self.series.label} {self.series.unit}")

    def times(self, factor: float) -> "Line":
        return replace(self, figures=[None if figure is None else tidy(figure * factor) for figure in self.figures])


def read_measures(table: Table, settings: Settings, findings: Findings) -> dict[str, Line]:
    """By measure. Losses are positive, counts share the unit of the ending count, and churn is in percent."""
    lines = _choose(table, findings)
    for measure, line in lines.items():
        lines[measure] = _signed(measure, line, findings)
    if "churn_pct" in lines:
        lines["churn_pct"] = _churn(lines["churn_pct"], settings["churn_basis"], findings)
    _match_units(lines, settings, findings)
    return lines


def _choose(table: Table, findings: Findings) -> dict[str, Line]:
    named = [(series, meaning) for series in table.series if (meaning := meaning_of(series.label, series.heading))]
    # The lines that lose to a better label are not the user's problem, so this first reading reports nothing.
    figures = read_figures(table, [series for series, _ in named], Findings())
    rivals: dict[str, list[tuple[Meaning, Line]]] = defaultdict(list)
    for (series, meaning), numbers in zip(named, figures, strict=True):
        line = Line(series, numbers)
        measure = _settled(meaning.measure, line)
        holds_shares = line.known and all(isinstance(figure, Percent) for figure in line.known)
        if measure == "churn_pct" or not holds_shares or series.label == measure:
            rivals[measure].append((replace(meaning, plain=meaning.plain and measure == meaning.measure), line))

    returns = _returns(rivals)
    chosen, judged = {}, []
    for measure, found in _of_one_segment(rivals).items():
        meaning, line = max(found, key=lambda rival: rival[0].rank)
        chosen[measure] = line.series
        for other_meaning, other in found:
            if other_meaning.rank == meaning.rank and other.figures != line.figures:
                findings.fault(
                    other.series.place,
                    f"{quoted(other.series.label)} and {quoted(line.series.label)} ({line.series.place}) could both "
                    f"be {MEASURES[measure]}.",
                    f"Keep one line for the whole company, and label it {measure}.",
                )
        if len(found) > 1 or not meaning.plain:
            judged.append(f"{quoted(line.series.label)} as {MEASURES[measure]}")
    if judged:
        findings.warnings.append(f"Read {listing(judged, len(MEASURES))}.")
    _report_unread(
        [series for series in table.series if series not in (*chosen.values(), returns and returns.series)],
        set(chosen),
        findings,
    )
    numbers_read = read_figures(table, list(chosen.values()), findings)
    lines = {measure: Line(chosen[measure], numbers) for measure, numbers in zip(chosen, numbers_read, strict=True)}
    if returns:
        pairs = zip(lines["add"].figures, *read_figures(table, [returns.series], findings), strict=True)
        lines["add"] = Line(chosen["add"], [None if new is None else tidy(new + (back or 0)) for new, back in pairs])
        findings.warnings.append(f"Gross adds are {quoted(chosen['add'].label)} plus {quoted(returns.series.label)}.")
    return lines


def _of_one_segment(rivals: dict[str, list[tuple[Meaning, Line]]]) -> dict[str, list[tuple[Meaning, Line]]]:
    """Where the customers counted are one segment's, its other lines outrank the whole company's."""
    counts = [meaning for meaning, _ in rivals.get("end", [])]
    if not counts or not (segment := max(counts, key=lambda meaning: meaning.rank).segment):
        return rivals
    return {
        measure: [
            (replace(meaning, rank=(line.series.label == measure, meaning.segment == segment, *meaning.rank)), line)
            for meaning, line in found
        ]
        if measure != "end"
        else found
        for measure, found in rivals.items()
    }


def _returns(rivals: dict[str, list[tuple[Meaning, Line]]]) -> Line | None:
    """Takes out the line of customers who came back, and gives it if the adds are only the new ones."""
    found = rivals.pop("reactivation", [])
    adds = [words_of(line.series.label) for _, line in rivals.get("add", [])]
    only_new = len(adds) == 1 and has("new", adds[0]) and not has("gross", adds[0])
    return found[0][1] if only_new and len(found) == 1 else None


def _settled(measure: str, line: Line) -> str:
    """`Churn` may be a count or a rate, and `Acquired` may be won or bought."""
    if measure == "acquired":
        return "adjustment" if 2 * sum(map(bool, line.known)) < len(line.figures) else "add"
    if measure != "churn":
        return measure
    if "%" in line.series.unit or any(isinstance(figure, Percent) for figure in line.known):
        return "churn_pct"
    whole = all(figure.is_integer() for figure in line.known)
    is_count = line.power is not None or any(figure < 0 or figure > (15 if whole else 100) for figure in line.known)
    return "loss" if is_count else "churn_pct"


def _report_unread(unread: list[Series], measures: set[str], findings: Findings) -> None:
    left_out = []
    for series in unread:
        missing = [measure for measure in MEASURES if measure not in measures]
        close = get_close_matches(words_of(series.label).replace(" ", "_"), missing, n=1, cutoff=0.75)
        if close and abs(len(close[0]) - len(series.label)) < 3:
            findings.fault(
                series.place,
                f"{quoted(series.label)} is not a known label.",
                f"Did you mean {close[0]}? If not, remove it.",
            )
        else:
            left_out.append(quoted(series.label) if series.label else f"the unlabelled figures at {series.place}")
    if left_out:
        findings.warnings.append(
            f"Not read from the filings: {listing(left_out, 12)}. "
            f"To have a line read, give it one of the labels {', '.join(MEASURES)}."
        )


def _signed(measure: str, line: Line, findings: Findings) -> Line:
    negatives = sum(figure < 0 for figure in line.known)
    flip = measure in ("loss", "churn_pct") and negatives > sum(figure > 0 for figure in line.known)
    figures: list[float | None] = []
    for figure, place, cell in zip(line.figures, line.series.places, line.series.cells, strict=True):
        fault = None
        if isinstance(figure, Percent) and measure != "churn_pct":
            fault = f"{quoted(cell)} is a percentage, but this line holds {MEASURES[measure]}.", "Type the amount."
        elif figure and flip and figure > 0:
            fault = f"{quoted(cell)} is positive, while the rest of this line is negative.", "Give them all one sign."
        elif figure and not flip and figure < 0 and measure not in ("net_add", "adjustment"):
            fault = (
                f"{MEASURES[measure].capitalize()} cannot be negative ({figure_text(figure)}).",
                "Correct the sign. Net adds belong under net_add, and customers sold or redefined under adjustment.",
            )
        if fault:
            findings.fault(place, *fault)
        figures.append(None if fault or figure is None else type(figure)(abs(figure)) if flip else figure)
    return replace(line, figures=figures)


def _churn(line: Line, basis: str, findings: Findings) -> Line:
    """In percent, for the span of time that `basis` names."""
    span = basis.partition("_")[0]
    words = words_of(line.series.label)
    said = [
        name
        for name, pattern in (
            ("monthly", "month(?:ly)?"),
            ("quarterly", "quarterly|per quarter"),
            ("annual", "annual(?:i[sz]ed)?|yearly|per (?:year|annum)"),
        )
        if has(pattern, words)
    ]
    labelled = said[0] if len(said) == 1 else span
    percent = replace(line, figures=[tidy(100 * f) if isinstance(f, Percent) else f for f in line.figures])
    typical = median(percent.known or [0])
    for figure, place in zip(line.figures, line.series.places, strict=True):
        tiny = LEAST_CHURN * CHURN_MONTHS[labelled]
        if figure and not isinstance(figure, Percent) and figure < tiny and (typical < tiny or typical > 30 * figure):
            findings.fault(
                place,
                f"Churn looks like a fraction: here {figure_text(figure)} means {figure_text(figure)}%.",
                f"If it is {figure_text(100 * figure)}%, multiply such figures by 100. Either way, a % sign on each "
                "settles it.",
            )
            break
    if labelled != span:
        findings.warnings.append(f"{quoted(line.series.label)} is {labelled} by its label, and is restated as {span}.")
    return percent.times(CHURN_MONTHS[span] / CHURN_MONTHS[labelled])


def _match_units(lines: dict[str, Line], settings: Settings, findings: Findings) -> None:
    """Acts on labels such as `Subscribers (millions)` beside `Net adds (000s)`."""
    powers = {name: power for name in COUNTS if name in lines and (power := lines[name].power) is not None}
    if not powers:
        return
    lead, unit = next(iter(powers.items()))
    for measure, power in powers.items():
        if power != unit:
            lines[measure] = lines[measure].times(10.0 ** (power - unit))
            findings.warnings.append(
                f"{quoted(lines[measure].series.label)} is restated in the unit of {quoted(lines[lead].series.label)}."
            )
    money = lines["revenue"].power if "revenue" in lines else None
    if money is not None and tidy(settings["money_scale"] / settings["customer_scale"]) != tidy(10.0 ** (money - unit)):
        findings.fault(
            lines["revenue"].series.place,
            f"The labels put customers in units of {10**unit:,} and revenue in units of {10**money:,}, but the "
            "scales that are set say otherwise.",
            f"Set customer_scale = {10**unit} and money_scale = {10**money}, and check share_scale.",
        )

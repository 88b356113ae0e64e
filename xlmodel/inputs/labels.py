"""What a row or column of filings holds, from its label: `Gross additions`, `Subscribers, end of period`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from xlmodel.inputs.cells import text_of
from xlmodel.inputs.grid import Cell
from xlmodel.inputs.numbers import MAGNITUDES

MEASURES = {
    "add": "gross adds",
    "loss": "customers lost",
    "end": "ending customers",
    "revenue": "revenue",
    "churn_pct": "the churn rate",
    "adjustment": "adjustments",
    "net_add": "net adds",
    "opening": "opening customers",
}


@dataclass(frozen=True)
class Meaning:
    """Of two labels for one measure, the higher `rank` is used. `plain` is False if some word in it is unknown.

    `segment` is those unknown words, such as `postpaid phone`.
    """

    measure: str
    rank: tuple[int, ...]
    plain: bool
    segment: frozenset[str]


_CUSTOMERS = (
    r"sub(?:scri(?:ber|ption))?s?|customers?|member(?:ship)?s?|users?|accounts?|clients?|connections?|lines|rgus?|"
    r"logos|policies|policyholders|circulation"
)
_ADDS = r"add(?:s|ed|itions?)?|activations?|connects|sign ?ups?|joins|joiners|installs|intake|gained"
_LOSSES = (
    r"loss(?:es)?|lost|deactivat(?:ions?|ed)|deacts|disconnect(?:s|ions?|ed)?|cancel(?:s|l?ations?|l?ed)|churn(?:ed|ers)|"
    r"terminations?|leavers|defections?"
)
_REVENUE = r"revenues?|revs?|sales|turnover|dues|(?:membership|subscription) fees"
_RECURRING = r"subscri(?:ber|ption)s?|member(?:ship)?s?|recurring|services?"
_AUDIENCE = r"[mdw]aus?|(?:monthly|daily|weekly) active|registered"
_WHOLE = r"total|consolidated|group|global|worldwide"
# Ratios, costs and other lines that share a word with a measure.
_OTHER = (
    r"per|costs?|expenses?|spend|margins?|growth|yoy|qoq|y y|q q|arp[uam]|sac|cac|ltv|price|profit|income|ebitda?|tax|"
    r"deferred|unearned|marketing|receivables?|payable|cash|debt|shares?|penetration|trials?|free|promotional|"
    r"guidance|consensus|forecast|estimated?|mrr|arr|dollar|lifetime|retention|capex|assets|interest|hours|"
    r"cumulative|ytd|ltm|ttm|(?:annual\w*|monthly) recurring|deposits|support|care|commissions?|check|population|market"
)
_NOT_SUBSCRIPTION = r"equipment|hardware|products?|devices?|handsets?|advertising|ads?|other|non|licens\w+|professional"
_NEUTRAL = (
    r"of|the|at|as|in|for|during|and|period|quarter(?:ly)?|year|month(?:ly)?|annual(?:i[sz]ed)?|number|no|count|base|"
    r"paid|paying|active|gross|net|new|rate|pct|percent|average|avg|related|balance|units?|usd|eur|gbp|s|000s?|"
    r"[a-j0-9]|operating|reported|organic"
)
_ENDING = r"end(?:ing)?|closing|close|eop|eoq"
_OPENING = r"begin(?:ning)?|opening|start(?:ing)?|bop|boq|beg"
_NET = r"change|increase|decrease|movement"
_ADJUSTMENT = r"adjustments?|adj|reclassifications?|redefinitions?|inorganic|m a"
_ACQUIRED = r"acquired|acquisitions?"
_RETURNS = r"reactivat(?:ions?|ed)|win ?backs?|reconnects|resurrected|rejoin(?:s|ed)"
_KNOWN = "|".join(
    (
        *(_CUSTOMERS, _ADDS, _LOSSES, _REVENUE, _RECURRING, _WHOLE, _NEUTRAL, _ENDING, _OPENING, _NET, _ADJUSTMENT),
        *("churn|attrition", *MAGNITUDES),
    )
)


def words_of(label: Cell) -> str:
    """A label as lower-case words: `GrossAdds_%` gives `gross adds pct`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text_of(label)).lower()
    text = re.sub(r"/ ?(?=sub|cust|user|member|avg|average|gross|month)", " per ", text)
    text = text.replace("%", " pct ").replace("us$", "$")
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text))


def has(pattern: str, words: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", words) is not None


def is_note(label: Cell) -> bool:
    """Whether the label heads free text, which is not read."""
    return (
        re.fullmatch(r"(?:(?:data |foot)?(?:sources?|notes?|comments?|remarks?)(?: and| or)? ?)+", words_of(label))
        is not None
    )


def power_of(label: Cell) -> int | None:
    """The power of ten that a label gives as its unit: 3 for `(000s)`, 6 for `$m`."""
    words = words_of(label)
    powers = {MAGNITUDES[word] for word in words.split() if word in MAGNITUDES and word != "b"}
    powers |= {3 * len(re.findall(r"\b000\b", words))} - {0}
    return powers.pop() if len(powers) == 1 and not has("m a", words) else None


@lru_cache(maxsize=4096)
def meaning_of(label: str, heading: str = "") -> Meaning | None:
    """The measure that a label names, if any. `heading` is the line under which it stands, such as `Revenue:`."""
    words, above = words_of(label), words_of(heading)
    if not words or len(words) > 150:
        return None
    if re.fullmatch(rf"net|gross|average|{_OPENING}|{_ENDING}", above):
        words = f"{above} {words}"
    elif re.fullmatch(_WHOLE, words) or (_measure(words) is None and _measure(above) and has(_WHOLE, words)):
        words = f"{words} {above}"
    elif _measure(words) in (None, "end") and not has(_ENDING, words):
        # "Subscription" is money under "Revenue", and is no measure at all under "Cost of revenue".
        is_count = has("subscribers|customers|members|subs", words) and not heading.endswith(":")
        if _measure(above) == "revenue" and has(_RECURRING, words) and not is_count:
            words = f"{words} revenue"
        elif has(_OTHER, above) and not is_count:
            return None
    measure = _measure(words)
    if measure is None:
        return None
    unknown = re.sub(rf"\b(?:{_KNOWN})\b", "", words).split()
    rank = (
        not has(_OTHER, above),
        measure == "revenue" and has(_RECURRING, words),
        label == measure,
        not has(_AUDIENCE, words),
        not unknown,
        has("paid|paying", words),
        has(_WHOLE, f"{words} {above}"),
        measure != "end" or has(_ENDING, words),
    )
    # A company's accounts have adjustments too.
    is_vague = measure == "adjustment" and label != measure and not has(_CUSTOMERS, words)
    return Meaning(measure, rank, not (unknown or is_vague), frozenset(unknown))


def _measure(words: str) -> str | None:
    """One of `MEASURES`; `reactivation`; or `churn` or `acquired`, which only the figures can settle."""
    words = re.sub(r"\b(?:excluding|excl|ex|except|including|incl|net of) .*", "", words)
    if has("churn|attrition", words):
        words = re.sub(r"per (?:month|quarter|year|annum|cent)", "rate", words)
    if has(_OTHER, words):
        return None
    is_rate = has("pct|percent(?:age)?|rate|ratio", words)
    if has("churn|attrition", words) or (is_rate and has(_LOSSES, words)):
        if has(rf"{_REVENUE}|change", words):
            return None
        return "churn_pct" if is_rate or has("monthly|quarterly|annual(?:i[sz]ed)?|average|avg", words) else "churn"
    if is_rate or has("average|avg|weighted|mean", words):
        return None
    if has(_REVENUE, words):
        return None if has(rf"{_NOT_SUBSCRIPTION}|{_NET}|{_ADDS}|{_LOSSES}|{_ADJUSTMENT}", words) else "revenue"
    of_customers = has(_CUSTOMERS, words)
    only_known = not re.sub(rf"\b(?:{_KNOWN}|{_ACQUIRED}|{_RETURNS}|other|less|plus)\b", "", words).strip()
    if has(_ADJUSTMENT, words) and (of_customers or only_known):
        return "adjustment"
    if has(_RETURNS, words):
        return "reactivation" if of_customers or only_known else None
    if has(_ACQUIRED, words) and not has("net", words):
        return "acquired" if of_customers or only_known else None
    if has("netadds?", words) or (has("net", words) and has(f"{_ADDS}|{_ACQUIRED}|new", words)):
        return "net_add"
    if has(_NET, words) or (has("net", words) and has(_LOSSES, words)):
        # "Net loss" is money, and "net subscriber losses" could have either sign.
        return "net_add" if has(_NET, words) and (of_customers or words == "net change") else None
    if has(f"{_ADDS}|grossadds?", words) or (has("new", words) and (of_customers or only_known)):
        is_count = of_customers or only_known or has("gross|activations?|sign ?ups?", words)
        return "add" if is_count and not has(_LOSSES, words) else None
    if has(_LOSSES, words):
        return (
            "loss" if of_customers or not has("loss", words) or re.fullmatch(r"loss(?: (?:in )?\w+)?", words) else None
        )
    if has("date|gross|returning|paused", words) or (
        has("period|quarter|year|month", words) and is_period_heading(words)
    ):
        return None
    if has(_OPENING, words):
        return "opening" if of_customers or only_known else None
    return "end" if of_customers or (has(_ENDING, words) and only_known) else None


def is_period_heading(words: str) -> bool:
    """Whether a label heads periods. `Period end` does, while `End of period` heads a count."""
    return (
        re.fullmatch(
            r"(?:(?:fiscal|financial|calendar|reporting|observation|as of|start|end|for the|three|\d+) )*"
            r"(?:periods?|quarters?|qtr|q|years?|yr|months?|half|dates?|time|fy|fq|cy|as of|from|to)"
            r"(?: (?:end(?:ed|ing)?|start(?:ing)?|begin(?:ning)?|date|label|name|quarter|month))*",
            words,
        )
        is not None
    )

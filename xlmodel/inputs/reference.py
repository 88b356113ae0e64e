"""The reference to the settings, written from their declarations."""

from collections.abc import Sequence

from xlmodel.inputs.setting import Section, Setting


def reference(sections: Sequence[Section]) -> str:
    """A Markdown table for each section."""
    lines = []
    for section in sections:
        lines += [f"### {section.title}", "", "| Name | Unit | Default | Allowed | Meaning |", "|---|---|---|---|---|"]
        for one in section.settings:
            default = "required" if one.required else shown(one, one.default)
            refit = " Needs a refit." if one.refits else ""
            lines.append(f"| `{one.key}` | {one.unit} | {default} | {allowed(one)} | {one.label}. {one.help}{refit} |")
        lines.append("")
    return "\n".join(lines)


def shown(setting: Setting, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{100 * value + 0:g}%" if setting.kind == "rate" else f"{value:g}"
    return "" if value is None else str(value)


def allowed(setting: Setting) -> str:
    """In words, such as `a number from 0% up to 90%`."""
    kinds = {"whole": "a whole number", "flag": "yes or no", "month": "a month", "date": "a date", "text": "text"}
    bounds = (("from", setting.low), ("up to", setting.high))
    limits = [f"{side} {shown(setting, bound)}" for side, bound in bounds if bound is not None]
    value = [] if setting.kind == "choice" else [" ".join([kinds.get(setting.kind, "a number"), *limits])]
    return ", ".join([*value, *setting.words])

"""Make the .xlam, with no Excel and no VBA editor."""

import sys
import tempfile
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from lxml import etree
from pyopenvba import ExcelFile, VBAModuleKind

from xlmodel.udfs.addin.modules import modules
from xlmodel.udfs.buttons import BUTTONS
from xlmodel.workbook.xlsx.package import Element, Package, relationships_part, zipped

_RIBBON_PART = "customUI/customUI.xml"
_RIBBON_NAMESPACE = "http://schemas.microsoft.com/office/2006/01/customui"
_RIBBON_RELATIONSHIP = "http://schemas.microsoft.com/office/2006/relationships/ui/extensibility"


def build(interpreter: str = sys.executable) -> bytes:
    """An add-in that runs this interpreter and no other."""
    package = Package(with_macros(modules(interpreter)))
    package.replace(_RIBBON_PART, _ribbon())
    links = package.parse(relationships_part(""))
    etree.SubElement(links, links[0].tag, Id="ribbon", Type=_RIBBON_RELATIONSHIP, Target=_RIBBON_PART)
    package.replace(relationships_part(""), links)
    # The blank file names its author.
    properties = package.parse("docProps/core.xml")
    properties.clear()
    package.replace("docProps/core.xml", properties)
    return zipped(package.parts)


def with_macros(sources: Mapping[str, str]) -> bytes:
    """A blank add-in with these modules."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "xlmodel.xlam")
        with ExcelFile.create_new(path) as addin:
            project = addin.vba_project()
            project.delete_module("Module1")
            for file, source in sources.items():
                name, text = Path(file).stem, source.replace("\n", "\r\n")
                if name in addin.module_names():
                    addin.set_module(name, text)
                else:
                    kind = VBAModuleKind.standard if file.endswith(".bas") else VBAModuleKind.other
                    project.add_module(name, text, kind=kind)
            addin.save()
        return path.read_bytes()


def _ribbon() -> Element:
    def child(parent: Element, tag: str, **attributes: str) -> Element:
        return etree.SubElement(parent, f"{{{_RIBBON_NAMESPACE}}}{tag}", attributes)

    root = etree.fromstring(f'<customUI xmlns="{_RIBBON_NAMESPACE}"/>')
    tab = child(child(child(root, "ribbon"), "tabs"), "tab", id="xlmodel", label="xlmodel")
    for title, buttons in groupby(BUTTONS.values(), key=lambda button: button.group):
        group = child(tab, "group", id=title + "Group", label=title)
        for one in buttons:
            looks = {"label": one.label, "supertip": one.help, "imageMso": one.icon, "size": "large"}
            child(group, "button", id=one.id, onAction="XmPress", **looks)
    return root

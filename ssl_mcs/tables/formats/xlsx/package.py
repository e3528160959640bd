"""A workbook as the package that it is: zipped XML parts that refer to one another."""

import io
import posixpath
import secrets
import zipfile
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

from lxml import etree

from ssl_mcs import limits

_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"


class Package:
    """The parts of a workbook. A copy keeps each part that was not opened for editing as it is."""

    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        unpacked = sum(entry.file_size for entry in self._archive.infolist())
        limits.enforce(unpacked, limits.TABLE_BYTES, "unpacked bytes in a workbook")
        self._edited: dict[str, Any] = {}
        self._streamed: dict[str, tuple[bytes, list[bytes]]] = {}
        self._removed: set[str] = set()
        self._added: list[str] = []
        [self.workbook] = self.related("", "officeDocument").values()
        self.namespace: str = self.read(self.workbook).tag.removesuffix("workbook")
        """What the tags of its sheets start with, in braces."""

    def sheets(self, kind: str | None = "worksheet") -> dict[str, str]:
        """Return the part of each sheet of one kind, or of any, by the sheet's name."""
        parts = self.related(self.workbook, kind)
        sheets = {}
        for sheet in self.read(self.workbook).iterfind("{*}sheets/{*}sheet"):
            for attribute, key in sheet.items():
                if attribute.endswith("}id") and key in parts:
                    sheets[sheet.get("name")] = parts[key]
        return sheets

    def related(self, part: str, kind: str | None) -> dict[str, str]:
        """Return the parts of one kind, or of any, that a part refers to, by the reference's id."""
        if _relationships(part) not in self._archive.NameToInfo:
            return {}
        folder = posixpath.join("/", posixpath.dirname(part))
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target")))[1:]
            for link in self.read(_relationships(part))
            if kind is None or link.get("Type", "").endswith(f"/{kind}")
        }

    def read(self, part: str) -> Any:
        """Return a part's root element."""
        with self._archive.open(part) as source:
            return etree.parse(source, etree.XMLParser(resolve_entities=False)).getroot()

    def stream(self, part: str, *tags: str) -> Iterator[Any]:
        """Yield a part's elements of these names, and free each after use."""
        names = [f"{{*}}{tag}" for tag in tags]
        with self._archive.open(part) as source:
            for _, element in etree.iterparse(source, tag=names, resolve_entities=False):
                yield element
                element.clear()

    def edit(self, part: str) -> Any:
        """Return a part's root element, whose changes `save` will keep."""
        if part not in self._edited:
            self._edited[part] = self.read(part)
        return self._edited[part]

    def edit_children(
        self, part: str, parent: str, child: str, change: Callable[[Iterator[Any]], Iterator[Any]]
    ) -> Any:
        """Do as `edit`, but first pass one element's children through `change`, one at a time.

        Only their text is kept: as elements, a sheet's rows take a kilobyte for each cell.
        """
        pieces = []
        with self._archive.open(part) as source:
            tags = [f"{{*}}{parent}", f"{{*}}{child}"]
            events = etree.iterparse(source, ("start", "end"), tag=tags, resolve_entities=False)
            _, holder = next(events)

            def children() -> Iterator[Any]:
                for event, element in events:
                    if event == "end" and element.getparent() is holder:
                        yield deepcopy(element)
                        element.clear()

            for element in change(children()):
                # Inside a like parent, it need not declare the namespaces again.
                wrapper = etree.Element(holder.tag, nsmap=holder.nsmap)
                wrapper.append(element)
                xml = etree.tostring(wrapper, encoding="utf-8")
                pieces.append(xml[xml.index(b">") + 1 : xml.rindex(b"<")])
        holder.clear(keep_tail=True)
        holder.text = secrets.token_hex()  # where `save` puts the pieces
        self._streamed[part] = (holder.text.encode(), pieces)
        self._edited[part] = events.root
        return events.root

    def add(self, owner: str, kind: str, part: str, root: Any) -> str:
        """Add a part of a kind that its owner has already. Return the id of the reference."""
        self._edited[part] = root
        self._added.append(part)
        types = self.edit("[Content_Types].xml")
        override = etree.QName(etree.QName(types).namespace, "Override")
        etree.SubElement(
            types, override, PartName=f"/{part}", ContentType=_CONTENT_TYPE.format(kind)
        )
        links = self.edit(_relationships(owner))
        key = "rId" + posixpath.basename(part).removesuffix(".xml")
        like_types = (link.get("Type") for link in links if link.get("Type").endswith(f"/{kind}"))
        etree.SubElement(links, links[0].tag, Id=key, Type=next(like_types), Target=f"/{part}")
        return key

    def remove(self, owner: str, kind: str) -> None:
        """Remove the parts of one kind that a part refers to, and every mention of them."""
        for key, part in self.related(owner, kind).items():
            self._removed.add(part)
            for listing, mention in (
                (_relationships(owner), key),
                ("[Content_Types].xml", f"/{part}"),
            ):
                root = self.edit(listing)
                root[:] = [e for e in root if mention not in (e.get("Id"), e.get("PartName"))]

    def save(self) -> bytes:
        """Return the package with its edits."""
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in [*self._archive.namelist(), *self._added]:
                if name in self._edited:
                    tree = self._edited[name].getroottree()
                    xml = etree.tostring(tree, encoding="UTF-8", standalone=True)
                    if name in self._streamed:
                        placeholder, pieces = self._streamed[name]
                        xml = xml.replace(placeholder, b"".join(pieces))
                    copy.writestr(name, xml)
                elif name not in self._removed:
                    copy.writestr(name, self._archive.read(name))
        return stream.getvalue()


def _relationships(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")

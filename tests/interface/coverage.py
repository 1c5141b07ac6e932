"""Fails unless the tests beside this file use every public name and every flag of the programs.

usage: coverage.py FOLDER, which holds Doxygen's XML of the headers
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).parent
KINDS = {"namespace", "class", "struct", "concept"}


def test_of(scope: str, element: ElementTree.Element) -> Path:
    """That of the header's folder, or for an instruction set that of its namespace."""
    header = element.findall("location")[0].attrib["file"].removeprefix("include/heddle/")
    if re.match("backends/(x86|arm|riscv)/", header):
        return HERE / f"{scope.split('::')[1]}.cpp"
    return HERE / f"{header.split('/')[0] if '/' in header else 'core'}.cpp"


def public_names(folder: Path) -> Iterator[tuple[str, str, Path]]:
    """Each name with its scope and its test. Operators and constructors have no name to find."""
    for entry in ElementTree.parse(folder / "index.xml").getroot():
        scope = entry.findtext("name", "")
        if entry.get("kind") not in KINDS or re.search(r"\b(detail|experimental)\b", scope):
            continue
        compound = ElementTree.parse(folder / f"{entry.get('refid')}.xml").getroot()[0]
        if compound.get("prot") == "private":
            continue
        if entry.get("kind") != "namespace":
            outer, _, name = scope.rpartition("::")
            yield outer, name, test_of(scope, compound)
        for member in compound.iter("memberdef"):
            if member.get("prot") == "public":
                for part in [member, *member.iter("enumvalue")]:
                    if (name := part.findtext("name", "")).isidentifier():
                        yield scope, name, test_of(scope, member)


def flags() -> Iterator[tuple[str, str, Path]]:
    for source in sorted(HERE.parents[1].glob("examples/*/*.cpp")):
        for flag in re.findall(r'(?:add_option\(|add_flag\(|\{)"(--[a-z-]+)"', source.read_text()):
            yield f"heddle-{source.parent.name}", flag, HERE / "programs.cpp"


def words_in(test: Path) -> set[str]:
    code = re.sub(r"//.*|TEST_CASE\(.*|#include.*", "", test.read_text())
    return set(re.findall(r"--[a-z][a-z-]*|\w+", code))


def main() -> int:
    names = sorted({*public_names(Path(sys.argv[1])), *flags()})
    words = {test: words_in(test) for test in HERE.glob("*.cpp")}
    unused = [(scope, name, test) for scope, name, test in names if name not in words[test]]
    for scope, name, test in unused:
        print(f"{test.name} does not use {name} of {scope}")
    print(f"{len(names) - len(unused)} of {len(names)} public names and flags are used")
    return 1 if unused or not names else 0


if __name__ == "__main__":
    sys.exit(main())

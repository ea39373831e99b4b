"""Each definition on the API page has a complete numpydoc docstring, and no `Any` annotation."""

import ast
import inspect
import pkgutil
import re
from annotationlib import Format
from pathlib import Path
from textwrap import dedent

import pytest

API_PAGE = Path(__file__).parents[1] / "book/reference/api.md"
DIRECTIVE = re.compile(
    r"^\.\. auto(?:function|class|module):: (?P<name>[\w.]+)(?P<no_signature>\(\))?\n"
    r"(?: +:members:(?P<members>.*)\n)?",
    re.MULTILINE,
)
SECTION = re.compile(r"^(?P<title>\w[\w ]*)\n-+\n(?P<body>(?:.+\n|\n(?= ))*)", re.MULTILINE)


def iter_public_names():
    """Yield the functions and methods on the API page, and the classes that a caller constructs."""
    for directive in DIRECTIVE.finditer(API_PAGE.read_text("utf-8")):
        name = directive["name"]
        if name.startswith(("lsq.plots", "lsq.teaching")):
            continue
        owner = pkgutil.resolve_name(name)
        if not (inspect.ismodule(owner) or directive["no_signature"]):
            yield name
        if directive["members"] is not None:
            for member in re.findall(r"\w+", directive["members"]) or vars(owner):
                value = getattr(owner, member)
                is_imported = inspect.ismodule(owner) and inspect.getmodule(value) is not owner
                if inspect.isfunction(value) and not (is_imported or member.startswith("_")):
                    yield f"{name}.{member}"


def has_raise_statement(function):
    nodes = ast.walk(ast.parse(dedent(inspect.getsource(function))))
    return any(
        isinstance(node, ast.Raise) and "NotImplementedError" not in ast.unparse(node)
        for node in nodes
    )


def find_faults(definition):
    """Return a description of each omission in the signature or docstring of `definition`."""
    signature = inspect.signature(definition, annotation_format=Format.STRING)
    docstring = inspect.getdoc(definition) or ""
    sections = dict(SECTION.findall(docstring + "\n"))
    entries = re.findall(r"^[\w, *]+", sections.get("Parameters", ""), re.MULTILINE)
    documented_names = re.findall(r"\w+", " ".join(e for e in entries if not e.startswith(" ")))
    names = [name for name in signature.parameters if name != "self"]
    faults = [] if docstring else ["no docstring"]
    faults += [f"{name} is not documented" for name in names if name not in documented_names]
    faults += [f"{name} is not a parameter" for name in documented_names if name not in names]
    if re.search(r"\bAny\b", str(signature)):
        faults.append("Any in the signature")
    if inspect.isfunction(definition):
        if signature.return_annotation != "None" and not {"Returns", "Yields"} & set(sections):
            faults.append("no Returns or Yields section")
        if has_raise_statement(definition) and "Raises" not in sections:
            faults.append("no Raises section")
    return faults


PUBLIC_NAMES = list(iter_public_names())


def test_api_page_parser_finds_every_kind_of_entry():
    assert {"lsq.solve", "lsq.Stop", "lsq.Fit.predict", "lsq.calculus.vec"} <= set(PUBLIC_NAMES)


def test_incomplete_definition_is_reported():
    def compute_root(x: Any) -> float:  # noqa: F821
        """Compute a root.

        Parameters
        ----------
        y : float
            x is named here only.
        """
        raise ValueError

    assert find_faults(compute_root) == [
        "x is not documented",
        "y is not a parameter",
        "Any in the signature",
        "no Returns or Yields section",
        "no Raises section",
    ]


@pytest.mark.parametrize("name", PUBLIC_NAMES)
def test_public_definition_is_typed_and_documented(name):
    assert find_faults(pkgutil.resolve_name(name)) == []


def test_inspect_evaluates_every_documented_signature():
    names = [directive["name"] for directive in DIRECTIVE.finditer(API_PAGE.read_text("utf-8"))]
    definitions = filter(inspect.isfunction, map(pkgutil.resolve_name, [*names, *PUBLIC_NAMES]))
    signatures = {definition.__name__: inspect.signature(definition) for definition in definitions}
    assert {"compare", "predict", "show", "explore"} <= set(signatures)

from xml.etree import ElementTree

import pytest

import teachopt as to

LABEL = "<script>&$x$\x1b[31m"


@pytest.mark.parametrize(
    "result",
    [
        lambda: to.teach(to.LinearInstance([[[1], [0]]], [0], states=[LABEL])),
        lambda: to.dimension(to.ConceptClass({LABEL: [LABEL], "b": []}), "td"),
        lambda: to.verify(to.LinearInstance([[[1], [0]]], [0], states=[LABEL]), []),
    ],
)
def test_labels_are_text_in_a_terminal_and_a_notebook(result):
    page = ElementTree.fromstring(result()._repr_html_())
    assert "mathjax_ignore" in page.get("class")
    for text in ("".join(page.itertext()), str(result())):
        assert "<script>&$x$\\x1b[31m" in text


def test_a_long_result_is_cut():
    lesson = to.teach(to.families.polygon_tower(60))
    assert lesson._repr_html_().count("<tr>") == 21
    assert str(lesson).endswith("and 10 more")

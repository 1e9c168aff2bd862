from bs4 import BeautifulSoup
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from support_runs import paper_with

from repro_nb.ui.notebook_view import NotebookView

MARKUP = '<img src="x"> & <script>1</script>'


def test_a_papers_text_is_not_markup_in_the_page():
    InteractiveShell.instance()
    try:
        with capture_output() as shown:
            NotebookView().paper(paper_with(MARKUP, MARKUP, "accuracy", "1", title=MARKUP))
    finally:
        InteractiveShell.clear_instance()
    page = BeautifulSoup(shown.outputs[0].data["text/html"], "html.parser")
    assert page.find(["img", "script"]) is None
    assert page.h4.text == MARKUP
    assert page.td.text == MARKUP

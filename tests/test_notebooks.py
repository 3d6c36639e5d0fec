from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def shown(notebook):
    """Its printed text and tables. A picture counts only as being there: its bytes vary with the fonts."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return [o.get("text") or o.data.get("text/html") or sorted(o.data) for o in outputs]


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_shows_what_is_saved_in_it(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    saved = shown(notebook)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert shown(notebook) == saved

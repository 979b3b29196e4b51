import json
import re

import nbformat
from nbclient import NotebookClient
from support import ROOT, cases


def test_the_example_notebook_answers_the_five_tasks_with_pictures(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "exercise.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]

    printed = "".join(output.get("text", "") for output in outputs)
    answers = {task: json.loads(counts) for task, counts in re.findall(r"(28\.\d): (.*)", printed)}
    tasks = [case for case in cases("exercise.json") if "28." in case["name"]]
    assert len(tasks) == 5
    assert answers == {task["name"][-4:]: task["populations"] for task in tasks}

    shown = [output.data["text/html"] for output in outputs if "data" in output]
    kinds = [re.match(r'<img src="data:image/(\w+)', html)[1] for html in shown]
    assert (kinds.count("svg"), kinds.count("gif")) == (5, 3)

"""A student's way through a lesson in `workbench lab`, offline, with a kernel that has forgotten everything."""

from playwright.sync_api import expect
from support.lab_driver import Notebook, expect_figures, workbench_lab

# Straighter walkers spread so far that the axis changes its unit.
IN_KM = """() => [...document.querySelector("workbench-figure")?.model?.references() ?? []]
    .some(model => String(model.axis_label).includes("(km²)"))"""


def test_a_student_predicts_slides_answers_and_comes_back_to_go_on(page, tmp_path):
    with workbench_lab(tmp_path) as process:
        notebook = Notebook(page, process.url, "start-here.ipynb")
        page.get_by_role("link", name="Random walks").click()
        expect(page.get_by_role("heading", name="Lesson 4")).to_be_visible()
        page.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status == 'idle'")
        assert not page.get_by_text("Jupyter news").count()

        notebook.run("import numpy")
        notebook.run("lesson.predict").get_by_role("textbox", name="Your prediction").click()
        page.keyboard.type("add 100 m")  # outside a field, a adds a cell and dd deletes one
        spread = notebook.run("def spread")
        expect_figures(spread, 2)
        assert not page.evaluate(IN_KM)
        spread.get_by_role("slider").press("End")
        page.wait_for_function(IN_KM)
        expect_figures(spread, 2)
        expect(spread.get_by_text("Python has restarted")).to_be_hidden()
        notebook.edit("twin_step = ...", "twin_step = 380")
        expect(notebook.run("twin_step = 380")).to_contain_text("Right.")

        notebook.restart_kernel()
        expect(notebook.select("def spread").get_by_text("To get this figure back")).to_be_visible()
        notebook.save()
        notebook.reload()
        prediction = notebook.select("lesson.predict")
        expect(prediction.get_by_text("To get your prediction back")).to_be_visible()
        expect(prediction.get_by_text("model not found")).to_be_hidden()
        answer = notebook.run("twin_step = 380")
        expect(answer).to_contain_text('choose "Run All Above Selected Cell"')
        expect(answer).not_to_contain_text("Traceback")

        notebook.do("run-all-above")
        prediction = notebook.select("lesson.predict")
        expect(prediction.get_by_role("textbox", name="Your prediction")).to_have_value("add 100 m")
        notebook.select("How far you have got")
        notebook.do("move-cursor-down")
        notebook.do("run-cell")
        expect(page.get_by_text("Lesson 4: 1 of 4 exercises right")).to_be_attached()
        assert not page.outside and not page.errors

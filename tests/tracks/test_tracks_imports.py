"""The modules of `tracks` import one another in one direction."""

import graphlib

import grimp


def test_no_imports_form_a_circle():
    # Imports inside functions and under TYPE_CHECKING count too.
    graph = grimp.build_graph("workbench", cache_dir=None)
    modules = graph.find_descendants("workbench.tracks")
    imports = {module: graph.find_modules_directly_imported_by(module) & modules for module in modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # it raises if there is a circle
    assert order.index("workbench.tracks.writing") < order.index("workbench.tracks.tracks")

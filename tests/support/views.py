"""Driving the dashboard's views without a browser."""

from support.browsing import until
from support.scenarios import small
from workbench.app import LiveView
from workbench.app.server.visitors import Visitors, token_from
from workbench.app.session.limits import Limits
from workbench.app.session.session import Setup


def settled(view):
    until(lambda: view.tick() or not (view.asking() or view.session.background.busy))
    view.tick()
    return view


def evolve(view, generations):
    view.start(generations)
    return settled(view).run


def type_in(view, name, text):
    settings = view._scenario_controls._settings
    (settings._fields.get(name) or settings._field(name)).value = text


def view_of(session):
    view = LiveView(session, inspect=lambda: None)
    view._throttle.listening = False  # no browser is there to acknowledge frames
    view._speed.value = "Full speed"
    return view


def answer(view, label):
    (button,) = (each for each in view._question.layout[1:] if each.label == label)
    button.clicks += 1
    return settled(view)


TOKEN = token_from(None)


def leave():
    pass


class Server:
    """One visitor's page, on a server that can be restarted."""

    def __init__(self, folder, source=None, **limits):
        self.folder, self.visitors = folder, None
        self.restart(source, **limits)

    def restart(self, source=None, **limits):
        if self.visitors:
            self.visitors.save(everything=True)
        self.visitors = Visitors(Setup(source or small(), "study", Limits(**limits)), self.folder)
        return self.reload()

    def reload(self):
        self.view = settled(view_of(self.visitors.admit(TOKEN, leave)))
        return self.view


def listed(view):
    return list(settled(view)._menu._menu.options)[::-1]


def show(view, number):
    view._menu._menu.value = number
    return settled(view).run


def changed(view, name, text):
    type_in(view, name, text)
    return settled(view)


def drop(view, layer, *files):
    form, name = view._scenario_controls._settings, f"landscape.{layer}"
    box = form._boxes.get(name) or form._box(name)
    for file in files:
        view.guarded(box.receive, given=True)(file.name, file.read_bytes())
    return settled(view)


def offered(view, label):
    name, make = view._downloads._offers[label]
    return name, make()

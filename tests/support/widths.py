"""Finding what a browser cuts off or lets overflow."""

import time

# It names each table cell whose text passes the window or a box that clips it, and each figure or legend that does.
CUT_OFF = """() => {
    const all = root => [...root.querySelectorAll("*")].flatMap(el => el.shadowRoot ? [el, ...all(el.shadowRoot)] : el)
    const above = el => el.parentElement ?? el.getRootNode().host
    const width = document.documentElement.clientWidth
    const found = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : []
    for (const el of all(document).filter(el => el.matches("td, tbody th, .bk-Figure, .bk-Legend"))) {
        if (!el.checkVisibility({visibilityProperty: true})) continue
        let box = el.getBoundingClientRect()
        if (el.matches("td, th")) {
            const text = document.createRange()
            text.selectNodeContents(el)
            box = text.getBoundingClientRect()
        }
        let isCut = box.left < -1 || box.right > width + 1
        for (let outer = above(el); outer && outer != document.body; outer = above(outer)) {
            if (getComputedStyle(outer).overflowX == "visible" && !outer.matches(".bk-Figure, .figures")) continue
            const edge = outer.getBoundingClientRect()
            isCut ||= box.right > edge.right + 2 || box.bottom > edge.bottom + 2
        }
        if (isCut && box.width) found.push(`${el.className} ${el.textContent} at ${box.right}, ${box.top + scrollY}`)
    }
    return found
}"""


def cut_off(page, width):
    """What is cut off in a window of this width, once the figures have had time to fit themselves."""
    page.set_viewport_size({"width": width, "height": 768})
    deadline = time.monotonic() + 30
    page.wait_for_timeout(200)
    while (found := page.evaluate(CUT_OFF)) and time.monotonic() < deadline:
        page.wait_for_timeout(200)
    return found
